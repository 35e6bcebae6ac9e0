//! A rough layout of running text, enough to tell which shapes lie near a paragraph.
//!
//! A shape may be anchored after the text that it covers, so a document with shapes is walked
//! twice: once to find them, and once to read the text among them.

use foldhash::HashMap;
use kurbo::{Point, Rect, Size};

use super::canvas::{Align, Canvas, Extent, Layer, Position, View};
use super::paint::Paint;
use super::parts::Parts;
use crate::HiddenReason;

/// The level of the body's text. Shapes behind it are lower, and those in front higher.
pub(super) const BODY_LEVEL: (i64, usize) = (0, 0);

/// A page's size and margins, in points.
#[derive(Clone, Copy)]
pub(super) struct Paper {
    pub size: Size,
    pub text: Rect,
}

/// The column that text is being set in: the page's, a cell's or a text box's.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub left: f64,
    pub width: f64,
    /// For a box, its own position. For the body, `None`.
    pub frame: Option<Position>,
    /// Text that starts well below this is cut off.
    pub clipped_at: Option<f64>,
    /// The fill of the box or cell.
    pub ground: Paint,
}

/// Where a paragraph stands in its column, in points.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    pub indent: f64,
    pub first_line: f64,
    pub right_indent: f64,
    pub before: f64,
    pub after: f64,
    /// As a multiple of single spacing.
    pub leading: Option<f64>,
    pub exact_line: Option<f64>,
    pub align: Align,
}

/// Each page's shapes. Those of headers and footers, which are on every page, are under `None`.
pub(super) type Layers<'p> = HashMap<Option<u32>, Vec<Layer<'p>>>;

/// The place that a walk through a document has reached.
pub(super) struct Pages<'p> {
    pub paper: Paper,
    pub background: Paint,
    /// Counts only the breaks that the file records. `None` in a header or footer.
    pub number: Option<u32>,
    /// From the top of that page, running on past its foot.
    pub y: f64,
    pub found: Layers<'p>,
    known: HashMap<Option<u32>, Canvas<'p>>,
    parts: &'p Parts<'p>,
}

impl Paper {
    pub fn new(size: Size, [left, top, right, bottom]: [f64; 4]) -> Self {
        let size = Size::new(size.width.max(72.0), size.height.max(72.0));
        Self { size, text: Rect::new(left, top, size.width - right, size.height - bottom) }
    }

    pub fn column(&self) -> Column {
        let (left, width) = (self.text.x0, self.text.width());
        Column { left, width, frame: None, clipped_at: None, ground: Paint::Clear }
    }
}

impl Column {
    /// The inside of a box. One that does not grow with its text cuts it off.
    pub fn boxed(frame: Position, ground: Paint, grows: bool) -> Self {
        let Rect { x0, y0, .. } = frame.bounds;
        let Size { width, height } = frame.bounds.size();
        let clipped_at = if width.min(height) < 3.0 { f64::MIN } else { y0 + height * 1.6 + 24.0 };
        Self {
            left: x0,
            width,
            frame: Some(frame),
            clipped_at: (!grows).then_some(clipped_at),
            ground,
        }
    }

    pub fn extent(&self, setting: &Setting) -> Extent {
        Extent::new((self.width - setting.indent - setting.right_indent).max(self.width.min(36.0)))
    }
}

impl<'p> Pages<'p> {
    pub fn new(parts: &'p Parts<'p>, paper: Paper, background: Paint, known: Layers<'p>) -> Self {
        let known = known.into_iter().map(|(page, layers)| (page, Canvas::new(layers))).collect();
        let found = Layers::default();
        Self { paper, background, number: Some(1), y: paper.text.y0, found, known, parts }
    }

    pub fn turn(&mut self) {
        self.number = self.number.map(|number| number.saturating_add(1));
        self.y = self.paper.text.y0;
    }

    /// The top of the sheet that the text has probably reached.
    pub fn sheet_top(&self) -> f64 {
        let height = self.paper.text.height().max(72.0);
        ((self.y - self.paper.text.y0) / height).floor().max(0.0) * height
    }

    /// How much estimated text the current place depends on.
    pub fn after_text(&self, column: &Column) -> f64 {
        column.frame.map_or(self.y - self.paper.text.y0, |frame| frame.after_text)
    }

    pub fn add(&mut self, layer: Layer<'p>) {
        if !layer.fill.is_clear() {
            self.found.entry(self.number).or_default().push(layer);
        }
    }

    /// The box that a paragraph would take next.
    pub fn next_box(&self, extent: &Extent, setting: &Setting, column: &Column) -> Rect {
        let line =
            setting.exact_line.unwrap_or(extent.line_height() * setting.leading.unwrap_or(1.0));
        let indent = setting.indent + if extent.lines() > 1.0 { 0.0 } else { setting.first_line };
        let spare = column.width - indent - setting.right_indent - extent.width();
        let origin =
            Point::new(column.left + indent + setting.align.offset(spare), self.y + setting.before);
        Rect::from_origin_size(origin, (extent.width(), extent.lines() * line))
    }

    /// The whole of the next line.
    pub fn next_line(&self, column: &Column) -> Rect {
        Rect::from_origin_size((column.left, self.y), (column.width, 12.0))
    }

    pub fn view(&self, bounds: Rect, column: &Column) -> View {
        let level = column.frame.map_or(BODY_LEVEL, |frame| frame.level);
        let position = Position { bounds, level, after_text: self.after_text(column) };
        // Running text goes on to the next sheet, so only a box can fall off the foot of one.
        let foot = match column.frame {
            Some(frame)
                if frame.bounds.y0
                    > self.paper.size.height * 1.25 + frame.after_text.max(self.sheet_top()) =>
            {
                frame.bounds.y0 - 1.0
            }
            _ => f64::MAX,
        };
        let page = Rect::new(0.0, 0.0, self.paper.size.width, foot);
        let empty = Canvas::default();
        let canvas = |page| self.known.get(&page).unwrap_or(&empty);
        let mut behind = vec![self.background];
        if self.number.is_some() {
            let bounds = bounds - kurbo::Vec2::new(0.0, self.sheet_top());
            let above_headers = Position { bounds, level: (i64::MAX, 0), ..position };
            behind = canvas(None).view(above_headers, page, behind, self.parts).behind;
        }
        let mut view = canvas(self.number).view(position, page, behind, self.parts);
        view.behind.iter_mut().for_each(|below| *below = column.ground.over(*below));
        if column.clipped_at.is_some_and(|edge| bounds.y0 > edge) {
            view.concealed = Some(HiddenReason::Clipped);
        }
        view
    }

    /// Places a paragraph, and says what becomes of its text.
    pub fn set(&mut self, extent: &Extent, setting: &Setting, column: &Column) -> View {
        let bounds = self.next_box(extent, setting, column);
        let mut view = self.view(bounds, column);
        if setting.exact_line.is_some_and(|line| line < (extent.points * 0.25).min(3.0)) {
            view.concealed = Some(HiddenReason::Clipped);
        }
        self.y = bounds.y1 + setting.after;
        view
    }
}
