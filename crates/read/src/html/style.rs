//! The properties of an element that bear on whether its text is seen, and how it is grouped.

use super::css::colour::{Image, Rgba};
use super::css::length::{DEFAULT_FONT_SIZE, Length};
use super::css::value::Value;
use super::css::variables::ScopeId;
use super::effects::{Blend, Filter, Transform};

#[derive(Clone, Debug, Default)]
pub struct Style {
    pub text: TextStyle,
    pub display: Display,
    pub position: Position,
    pub floats: bool,
    /// A flex container that stacks its items, as a block does.
    pub stacks_items: bool,
    /// A flex item that may be larger than its own size says.
    pub grows: bool,
    pub has_columns: bool,
    /// The cell that a grid item chooses, which another may share.
    pub grid_cell: Option<Vec<Value>>,
    /// A grid whose rows have no height of their own.
    pub flattens_items: bool,
    pub z_index: Option<i32>,
    pub isolates: bool,
    /// In these, `None` is `auto`.
    pub inset: Sides<Option<Length>>,
    pub margin: Sides<Margin>,
    pub padding: Sides<Length>,
    pub width: Extent,
    pub height: Extent,
    pub sized_by_border: bool,
    pub contains_paint: bool,
    pub contains_size: bool,
    pub skips_content: bool,
    /// `clip` or `clip-path` leaves nothing, or too little to read.
    pub clip_is_empty: bool,
    pub clip_path_is_empty: bool,
    pub mask_is_clear: bool,
    pub transparency: f32,
    pub filter: Filter,
    pub blend: Blend,
    pub transform: Transform,
    pub scale: Transform,
    pub rotate: Transform,
    pub translate: Transform,
    pub zoom: Option<f32>,
    pub hides_back: bool,
    pub strike: Strike,
    pub background: Background,
    /// What `::before` or `::after` says.
    pub content: Option<String>,
    pub animation: Animation,
}

/// A line through an element's text, and through that of all inside it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strike {
    pub is_drawn: bool,
    pub thickness: Length,
    pub colour: Option<Rgba>,
}

/// The properties that children inherit.
#[derive(Clone, Debug)]
pub struct TextStyle {
    pub colour: Rgba,
    pub fill_colour: Option<Rgba>,
    pub stroke_colour: Option<Rgba>,
    pub stroke_width: f32,
    pub shadows: Vec<Rgba>,
    pub svg_fill: Rgba,
    pub svg_fill_opacity: f32,
    pub svg_stroke: Rgba,
    pub font_size: f32,
    pub root_font_size: f32,
    /// Its share is of the font size.
    pub line_height: Length,
    pub letter_spacing: f32,
    pub indent: Length,
    /// Lines do not start at the left edge.
    pub aligned: bool,
    pub visible: bool,
    pub masked: bool,
    pub keeps_spaces: bool,
    pub keeps_lines: bool,
    pub wraps: bool,
    pub dark_scheme: bool,
    pub variables: ScopeId,
}

impl Default for TextStyle {
    fn default() -> Self {
        Self {
            colour: Rgba::BLACK,
            fill_colour: None,
            stroke_colour: None,
            stroke_width: 0.0,
            shadows: Vec::new(),
            svg_fill: Rgba::BLACK,
            svg_fill_opacity: 1.0,
            svg_stroke: Rgba::CLEAR,
            font_size: DEFAULT_FONT_SIZE,
            root_font_size: DEFAULT_FONT_SIZE,
            line_height: NORMAL_LINE_HEIGHT,
            letter_spacing: 0.0,
            indent: Length::ZERO,
            aligned: false,
            visible: true,
            masked: false,
            keeps_spaces: false,
            keeps_lines: false,
            wraps: true,
            dark_scheme: false,
            variables: None,
        }
    }
}

pub const NORMAL_LINE_HEIGHT: Length = Length { pixels: 0.0, share: 1.15 };

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Display {
    None,
    Contents,
    #[default]
    Inline,
    InlineBlock,
    InlineFlex,
    Block,
    Flex,
    Grid,
    Row,
    Cell,
    /// A table, or a group of its rows.
    Table,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Position {
    #[default]
    Static,
    Relative,
    Absolute,
    Fixed,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Sides<T> {
    pub top: T,
    pub right: T,
    pub bottom: T,
    pub left: T,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Margin {
    pub length: Length,
    pub auto: bool,
}

/// A box's size along one axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub wanted: Option<Length>,
    pub least: Option<Length>,
    pub most: Option<Length>,
    pub overflow: Overflow,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overflow {
    #[default]
    Visible,
    Scrolls,
    Hidden,
}

#[derive(Clone, Debug, Default)]
pub struct Background {
    pub colour: Option<Rgba>,
    pub images: Vec<Image>,
    /// The images are sized down to a line or to nothing.
    pub images_are_slivers: bool,
    pub inner_shadow: Option<Rgba>,
    /// It is painted only inside the letters.
    pub fills_text: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Animation {
    /// Its name is among these.
    pub words: Vec<String>,
    pub stays_at_end: bool,
}

impl Style {
    /// The style of a child that declares nothing.
    pub fn inherited(&self) -> Self {
        Self { text: self.text.clone(), ..Self::default() }
    }

    pub fn is_out_of_flow(&self) -> bool {
        matches!(self.position, Position::Absolute | Position::Fixed)
    }

    /// All of `transform`, `scale`, `rotate` and `translate`.
    pub fn whole_transform(&self) -> Transform {
        self.translate.then(self.rotate).then(self.scale).then(self.transform)
    }

    pub fn lays_out_items(&self) -> bool {
        matches!(self.display, Display::Flex | Display::InlineFlex | Display::Grid)
    }
}
