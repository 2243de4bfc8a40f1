//! How is a Markdown document cut into passages of plain text?

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// A passage ends at the first block boundary past this length.
const PASSAGE_CHARS: usize = 900;

#[derive(Debug, Default, PartialEq)]
pub struct Section {
    pub heading: String,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Outline {
    pub title: Option<String>,
    pub sections: Vec<Section>,
    current: Section,
}

impl Outline {
    fn end_section(&mut self) {
        let text = std::mem::take(&mut self.current.text);
        if !text.trim().is_empty() {
            self.sections.push(Section { heading: self.current.heading.clone(), text: text.trim().to_owned() });
        }
    }

    fn end_block(&mut self) {
        if !self.current.text.ends_with('\n') {
            self.current.text.push('\n');
        }
        if self.current.text.len() >= PASSAGE_CHARS {
            self.end_section();
        }
    }
}

/// Link targets, images and HTML are dropped: only what a reader would see is kept.
pub fn outline(markdown: &str) -> Outline {
    let mut outline = Outline::default();
    // The next number of each open list, or nothing for bullets.
    let mut lists: Vec<Option<u64>> = Vec::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
        match event {
            Event::Start(Tag::Heading { .. }) => outline.end_section(),
            Event::End(TagEnd::Heading(level)) => {
                outline.current.heading = std::mem::take(&mut outline.current.text).trim().to_owned();
                if level == HeadingLevel::H1 && outline.title.is_none() {
                    outline.title = Some(std::mem::take(&mut outline.current.heading));
                }
            }
            Event::End(TagEnd::MetadataBlock(_)) => outline.current.text.clear(),
            Event::Start(Tag::List(first)) => {
                outline.end_block();
                lists.push(first);
            }
            Event::End(TagEnd::List(_)) => drop(lists.pop()),
            Event::Start(Tag::Item) => {
                let indent = "   ".repeat(lists.len().saturating_sub(1));
                let number = lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                outline.current.text += &number.map_or(format!("{indent}• "), |number| format!("{indent}{number}. "));
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::CodeBlock | TagEnd::TableHead | TagEnd::TableRow) => {
                outline.end_block();
            }
            Event::End(TagEnd::TableCell) => outline.current.text += "  ",
            Event::Text(text) | Event::Code(text) => outline.current.text += &text,
            Event::SoftBreak | Event::HardBreak => outline.current.text.push(' '),
            _ => {}
        }
    }
    outline.end_section();
    outline
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_cut_passages_and_markup_is_dropped() {
        let outline = outline(
            "---\nowner: soc\n---\n# Phishing\nIntro.\n## Contain\n1. Block the [sender](https://x.example)\n   - twice\n\
             2. Run `purge`<script>\n",
        );
        assert_eq!(outline.title.as_deref(), Some("Phishing"));
        let sections: Vec<_> = outline.sections.iter().map(|it| (it.heading.as_str(), it.text.as_str())).collect();
        assert_eq!(sections, [("", "Intro."), ("Contain", "1. Block the sender\n   • twice\n2. Run purge")]);
    }
}
