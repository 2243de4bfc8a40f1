//! How is a file handed over? Only ever as an attachment, so that no browser runs or draws it on Vigie's origin.

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};

use super::display::ShowText;

pub const OPAQUE: &str = "application/octet-stream";

pub fn attachment(name: &str, media_type: &str, body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition(name))], body.into())
        .into_response()
}

/// RFC 6266: a plain name for old clients, and the whole one percent-encoded.
fn disposition(name: &str) -> String {
    let name = name.visible();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let spell = |byte: u8| if is_plain(byte.into()) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    let encoded: String = name.bytes().map(spell).collect();
    format!("attachment; filename=\"{}\"; filename*=UTF-8''{encoded}", name.replace(|c| !is_plain(c), "_"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_leave_its_header() {
        let expected = r#"attachment; filename="_____.txt"; filename*=UTF-8''%C3%A9%22%3B%0D%0A.txt"#;
        assert_eq!(super::disposition("é\";\r\n.txt"), expected);
    }
}
