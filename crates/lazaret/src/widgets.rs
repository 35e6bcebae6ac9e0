//! An answer's widgets and pictures, for a terminal.

use std::io::Write;

use lazaret_engine::Shown;
use lazaret_engine::answer::Extras;
use lazaret_engine::tables::{Cell, Picture, Widget};

use crate::failure::Failure;
use crate::grid;
use crate::terminal::{self, FAINT, STRONG};

pub fn print(out: &mut impl Write, extras: &Extras) -> Result<(), Failure> {
    extras.widgets.iter().try_for_each(|widget| print_widget(out, widget))?;
    extras.workings.pictures.iter().try_for_each(|picture| save(out, picture))
}

fn print_widget(out: &mut impl Write, widget: &Widget) -> Result<(), Failure> {
    match widget {
        Widget::Chart { title, data, .. } | Widget::Table { title, data } => {
            print_title(out, title)?;
            writeln!(out, "{}", grid::of_cells(&data.columns, &data.rows))?;
            if let Some(more @ 1..) = data.total_rows.checked_sub(data.rows.len()) {
                writeln!(out, " {FAINT}and {more} more{FAINT:#}")?;
            }
        }
        Widget::Figures { figures } => {
            let each = figures.iter().map(|figure| (figure.label.clone(), figure.value.clone()));
            let (labels, values): (Vec<_>, Vec<_>) = each.unzip();
            writeln!(out, "{}", grid::of_cells(&labels, &[values]))?;
        }
        Widget::Card(card) => {
            print_title(out, &card.title)?;
            writeln!(out, "{}", terminal::wrapped(&terminal::line(&card.text), " ", " "))?;
        }
        Widget::Comparison { title, sides } => {
            print_title(out, title)?;
            let each = sides.iter().map(|side| (side.title.clone(), Cell::Text(side.text.clone())));
            let (titles, texts): (Vec<_>, Vec<_>) = each.unzip();
            writeln!(out, "{}", grid::of_cells(&titles, &[texts]))?;
        }
        Widget::Tabs { tabs } => {
            return tabs.iter().try_for_each(|tab| {
                print_title(out, &tab.title)?;
                print_widget(out, &tab.widget)
            });
        }
        Widget::Inert { .. } => {
            writeln!(out, "{FAINT}(a widget that is not valid; --json has its text){FAINT:#}")?;
        }
    }
    Ok(writeln!(out)?)
}

fn print_title(out: &mut impl Write, title: &Shown) -> Result<(), Failure> {
    if !title.0.is_empty() {
        writeln!(out, "{STRONG}{}{STRONG:#}", terminal::line(title))?;
    }
    Ok(())
}

/// A terminal cannot draw it, so it goes to a file that only this user can read.
fn save(out: &mut impl Write, picture: &Picture) -> Result<(), Failure> {
    let mut file = tempfile::Builder::new()
        .prefix("lazaret-")
        .suffix(".png")
        .disable_cleanup(true)
        .tempfile()?;
    file.write_all(&picture.png.0)?;
    Ok(writeln!(out, "A picture that the model's program drew: {}\n", file.path().display())?)
}
