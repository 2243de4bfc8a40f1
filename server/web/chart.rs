//! How is a figure drawn over time? As stacked bars in SVG, with the same numbers in a table beneath.

use askama::Template;
use chrono::{NaiveDate, TimeDelta};

use crate::domain::text;

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 120.0;
const MOST_LABELS: usize = 6;
const STEPS_OF_TIME: [f64; 4] = [86_400.0, 3600.0, 60.0, 1.0];

#[derive(Clone, Copy)]
pub enum Unit {
    Count,
    Seconds,
}

impl Unit {
    pub fn show(self, value: f64) -> String {
        match self {
            Self::Count => text::thousands(value as i64),
            Self::Seconds => text::duration(TimeDelta::seconds(value as i64)),
        }
    }

    /// The lowest round value that reaches `peak`, and whose half is round too.
    fn top(self, peak: f64) -> f64 {
        let step = match self {
            Self::Count => 1.0,
            Self::Seconds => STEPS_OF_TIME.into_iter().find(|&step| step <= peak).unwrap_or(1.0),
        };
        let half = (peak / step / 2.0).max(1.0);
        let magnitude = 10f64.powf(half.log10().floor());
        2.0 * step * magnitude * (half / magnitude).ceil()
    }
}

pub struct Series {
    pub name: &'static str,
    /// A class that sets `--tone`.
    pub tone: &'static str,
    /// One for each day, or none where there is nothing to measure.
    pub values: Vec<Option<f64>>,
}

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    pub title: &'static str,
    pub headline: String,
    pub method: &'static str,
    pub unit: Unit,
    pub dates: Vec<NaiveDate>,
    pub series: Vec<Series>,
}

struct Bar {
    x: f64,
    y: f64,
    height: f64,
    tone: &'static str,
    tip: String,
}

impl Chart {
    fn top(&self) -> f64 {
        let totals = (0..self.dates.len()).map(|day| self.series.iter().filter_map(|series| series.values[day]).sum());
        self.unit.top(totals.fold(0.0, f64::max))
    }

    fn slot(&self) -> f64 {
        WIDTH / self.dates.len() as f64
    }

    fn bars(&self) -> Vec<Bar> {
        let (top, mut bars) = (self.top(), Vec::new());
        for (day, date) in self.dates.iter().enumerate() {
            let mut y = HEIGHT;
            for Series { name, tone, values } in &self.series {
                let Some(value) = values[day].filter(|&value| value > 0.0) else { continue };
                let height = (HEIGHT * value / top).max(1.0);
                y -= height;
                let tip = format!("{}, {name}: {}", date.format("%-d %b"), self.unit.show(value));
                bars.push(Bar { x: (day as f64 + 0.14) * self.slot(), y, height, tone, tip });
            }
        }
        bars
    }

    /// Evenly spaced back from today, each with the middle of its bar.
    fn labels(&self) -> Vec<(f64, NaiveDate)> {
        let days = self.dates.iter().enumerate().rev().step_by(self.dates.len().div_ceil(MOST_LABELS));
        days.map(|(day, &date)| ((day as f64 + 0.5) * self.slot(), date)).collect()
    }

    fn gridlines(&self) -> [(f64, String); 2] {
        [(0.0, self.unit.show(self.top())), (HEIGHT / 2.0, self.unit.show(self.top() / 2.0))]
    }

    fn cell(&self, series: &Series, day: &usize) -> String {
        series.values[*day].map(|value| self.unit.show(value)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_ends_on_a_round_value_that_holds_the_peak() {
        assert_eq!([0.0, 3.0, 470.0, 20_000.0].map(|peak| Unit::Count.top(peak)), [2.0, 4.0, 600.0, 20_000.0]);
        assert_eq!(
            [45.0, 700.0, 9000.0].map(|peak| Unit::Seconds.show(Unit::Seconds.top(peak))),
            ["1 min", "12 min", "4 h"]
        );
    }
}
