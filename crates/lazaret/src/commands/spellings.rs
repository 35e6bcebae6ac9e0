//! The flags that say how to read what a table can spell two ways.

use lazaret_engine::Settings;
use lazaret_engine::tables::{DateOrder, DecimalMark};

#[derive(clap::Args)]
pub struct Spellings {
    /// How to read 01/02/2024 where its column does not say
    #[arg(long, value_name = "ORDER")]
    date_order: Option<Order>,
    /// What starts a fraction, for numbers such as 1,234 whose column does not say
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<Mark>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Order {
    #[value(name = "day-first", alias = "dmy")]
    Day,
    #[value(name = "month-first", alias = "mdy")]
    Month,
    #[value(name = "year-first", alias = "ymd")]
    Year,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mark {
    Point,
    Comma,
}

impl Spellings {
    pub fn over(&self, mut settings: Settings) -> Settings {
        let order = self.date_order.map(|order| match order {
            Order::Day => DateOrder::DayFirst,
            Order::Month => DateOrder::MonthFirst,
            Order::Year => DateOrder::YearFirst,
        });
        let mark = self.decimal_mark.map(|mark| match mark {
            Mark::Point => DecimalMark::Point,
            Mark::Comma => DecimalMark::Comma,
        });
        settings.tables.date_order = order.or(settings.tables.date_order);
        settings.tables.decimal_mark = mark.or(settings.tables.decimal_mark);
        settings
    }
}
