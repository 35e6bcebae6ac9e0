//! OpenDocument texts.

use foldhash::HashSet;
use kurbo::Size;

use super::flow::Flow;
use super::odf::{self, Scope, Styles, Walk};
use super::page::{Layers, Pages, Paper};
use super::paint::Paint;
use super::parts::Parts;
use super::unused;
use super::xml::Node;
use crate::format::FileType;
use crate::shape::Shape;
use crate::{BlockKind, Context, Document, Format, HiddenReason, Limit, Place, ReadError};

pub(crate) const ODT: FileType = FileType {
    name: "an OpenDocument text",
    extensions: "odt ott",
    media_types: "application/vnd.oasis.opendocument.text",
    shapes: &[Shape::Zip],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let parts = Parts::open(bytes, context)?;
    let mut blank = Document::new(Format::Odt);
    let (body, styles) = odf::open(&parts, "office:text", &mut blank)?;
    let page_styles = Styles::new(styles.common, styles.common);
    let walk = |layers| walk(&parts, body, [&styles, &page_styles], blank.clone(), layers);
    let (mut document, layers) = walk(Layers::default())?;
    if !layers.is_empty() {
        context.discard(document);
        document = walk(layers)?.0;
    }
    unused::set_aside(&parts, &mut document)?;
    Ok(document)
}

fn walk<'p>(
    parts: &'p Parts<'p>,
    body: Node<'p>,
    [styles, page_styles]: [&'p Styles<'p>; 2],
    document: Document,
    layers: Layers<'p>,
) -> Result<(Document, Layers<'p>), ReadError> {
    let masters = styles.common.child("office:master-styles").all("style:master-page");
    let used = used_masters(body, styles, masters.clone());
    let layout = |master: &Node<'p>| {
        page_styles.lineage("style:page-layout", master.get("style:page-layout-name"))
    };
    // Pages of several sizes and colours are taken for the widest, in all the colours.
    let side = |name, usual| {
        used.iter().filter_map(|it| layout(it).length(name)).reduce(f64::max).unwrap_or(usual)
    };
    let margins = ["fo:margin-left", "fo:margin-top", "fo:margin-right", "fo:margin-bottom"]
        .map(|name| side(name, 57.0));
    let paper =
        Paper::new(Size::new(side("fo:page-width", 612.0), side("fo:page-height", 842.0)), margins);
    let colours = used.iter().map(|master| {
        let mut chain = page_styles.lineage("drawing-page", master.get("draw:style-name"));
        chain.0.extend(layout(master).0);
        page_styles.fill(&chain).paint(parts).over(Paint::WHITE)
    });
    let pages = Pages::new(parts, paper, Paint::blend(colours).over(Paint::WHITE), layers);

    let mut flow = Flow::new(document, parts.context);
    let mut walk = Walk::new(parts, &mut flow, pages);
    walk.records_pages = body.is_set("text:use-soft-page-breaks");
    if walk.records_pages {
        walk.flow.place = Place::Page(1);
    }
    let scope = Scope {
        styles,
        veil: None,
        kind: BlockKind::Paragraph,
        column: paper.column(),
        list: ("", 0),
    };
    walk.blocks(body, scope)?;
    walk.flow.document.pages = walk.pages.number.filter(|_| walk.records_pages);
    parts
        .context
        .options
        .limits
        .check(Limit::Pages, walk.flow.document.pages.unwrap_or(0).into())?;

    (walk.flow.place, walk.pages.number) = (Place::Flow, None);
    for kind in ["header", "footer"] {
        let first = walk.flow.document.blocks.len();
        for master in masters.clone() {
            let is_used = used.iter().any(|it| it.get("style:name") == master.get("style:name"));
            for part in master.children().filter(|it| it.local_name().starts_with(kind)) {
                let shown = is_used && part.flag("style:display") != Some(false);
                let veil = (!shown).then_some(HiddenReason::UnusedPart.into());
                let mut scope =
                    Scope { styles: page_styles, veil, kind: BlockKind::Furniture, ..scope };
                let mut band = layout(&master);
                band.0 = band.0.iter().map(|it| it.child(&format!("style:{kind}-style"))).collect();
                scope.column.ground = page_styles.fill(&band).paint(parts);
                walk.pages.y = if kind == "header" { paper.text.y0 } else { paper.text.y1 };
                walk.blocks(part, scope)?;
            }
        }
        if kind == "header" {
            walk.flow.move_to_start(first);
        }
    }
    let found = walk.pages.found;
    Ok((flow.document, found))
}

/// The page styles that the text starts in, switches to or runs on into.
fn used_masters<'p>(
    body: Node<'p>,
    styles: &Styles<'p>,
    masters: impl Iterator<Item = Node<'p>> + Clone,
) -> Vec<Node<'p>> {
    let switch = |node: Node<'p>| match node.name() {
        "text:p" | "text:h" => Some(styles.chain("paragraph", node.get("text:style-name"))),
        "table:table" => Some(styles.chain("table", node.get("table:style-name"))),
        _ => None,
    };
    let mut switches =
        body.descendants().filter_map(switch).map(|it| it.get("style:master-page-name"));
    let masters = masters.take(256);
    let standard =
        masters.clone().map(|it| it.get("style:name")).min_by_key(|name| *name != "Standard");
    let first = switches.next().filter(|name| !name.is_empty()).or(standard);
    let mut names: HashSet<_> = switches.chain(first).collect();
    for master in masters.clone().chain(masters.clone()) {
        if names.contains(master.get("style:name")) {
            names.insert(master.get("style:next-style-name"));
        }
    }
    masters.filter(|master| names.contains(master.get("style:name"))).collect()
}
