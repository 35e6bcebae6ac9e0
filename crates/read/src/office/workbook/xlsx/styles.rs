//! An XLSX workbook's styles.

use crate::colour::Rgb;
use crate::office::drawing::Palette;
use crate::office::paint::{Paint, hex_colour, tinted};
use crate::office::workbook::style::{
    Catalogue, Change, Font, Style, pattern_fill, pattern_number,
};
use crate::office::xml::Node;

pub(super) struct Stylesheet<'p> {
    root: Node<'p>,
    catalogue: Catalogue<'p>,
    /// The formats that conditions apply.
    differences: Vec<Node<'p>>,
}

impl<'p> Stylesheet<'p> {
    pub fn new(root: Node<'p>, palette: Palette<'p>) -> Self {
        let mut catalogue = Catalogue::new(palette);
        let own = root.child("x:colors").child("x:indexedColors").children().skip(8);
        catalogue.indexed = own.map(|it| hex_colour(it.get("rgb")).unwrap_or(Rgb::BLACK)).collect();
        for format in root.child("x:numFmts").children() {
            catalogue.define_format(
                format.number("numFmtId").unwrap_or(u32::MAX),
                format.get("formatCode"),
            );
        }
        Self { root, catalogue, differences: root.child("x:dxfs").children().collect() }
    }

    pub fn cell_styles(&mut self) -> Vec<Style> {
        let fonts: Vec<_> = self.root.child("x:fonts").children().map(|it| self.font(it)).collect();
        let fills: Vec<_> = self.root.child("x:fills").children().map(|it| self.fill(it)).collect();
        let style = |format: Node<'_>| {
            let alignment = format.child("x:alignment");
            // Excel takes the first fill for none, whatever the file says of it.
            let fill =
                format.number::<usize>("fillId").filter(|id| *id > 0).and_then(|id| fills.get(id));
            Style {
                font: fonts.get(format.number("fontId").unwrap_or(0)).copied().unwrap_or_default(),
                fill: fill.copied().unwrap_or_default(),
                format: self.catalogue.format(format.number("numFmtId").unwrap_or(0)),
                shrinks: alignment.is_set("shrinkToFit") && !alignment.is_set("wrapText"),
                rules: Vec::new(),
            }
        };
        self.root.child("x:cellXfs").children().map(style).collect()
    }

    fn colour(&self, node: Node<'_>) -> Option<Rgb> {
        let colour = (node.number("theme").and_then(|index| self.catalogue.by_theme(index)))
            .or_else(|| hex_colour(node.get("rgb")))
            .or_else(|| self.catalogue.by_index(node.number("indexed")?))?;
        Some(tinted(colour, node.number("tint").unwrap_or(0.0)))
    }

    pub fn font(&self, node: Node<'_>) -> Font {
        let name = node.child("x:name").or(node.child("x:rFont")).get("val");
        Font::excel(self.colour(node.child("x:color")), node.child("x:sz").number("val"), name)
    }

    fn fill(&self, node: Node<'_>) -> Paint {
        let fill = node.first();
        if fill.is("x:gradientFill") {
            return Paint::blend(
                fill.children().filter_map(|it| self.colour(it.first())).map(Paint::solid),
            );
        }
        let [fore, back] = ["x:fgColor", "x:bgColor"].map(|name| self.colour(fill.child(name)));
        pattern_fill(pattern_number(fill.get("patternType")), fore, back)
    }

    /// What a conditional format does.
    pub fn change(&self, rule: Node<'_>) -> Change {
        let listed = rule.number::<usize>("dxfId").and_then(|id| self.differences.get(id));
        let difference = listed.copied().unwrap_or(rule.child("x14:dxf"));
        let fill = difference.child("x:fill");
        // Here, unlike in a cell's own format, a plain fill has the background colour.
        let fill = match fill.first().get("patternType") {
            "" | "solid" if fill.first().is("x:patternFill") => {
                self.colour(fill.first().child("x:bgColor")).map(Paint::solid)
            }
            _ => fill.present().map(|fill| self.fill(fill)),
        };
        Change {
            colour: self.colour(difference.child("x:font").child("x:color")).map(Paint::solid),
            fill,
            format: difference
                .child("x:numFmt")
                .attribute("formatCode")
                .map(|it| self.catalogue.parse_format(it)),
        }
    }
}
