//! What OpenDocument texts and spreadsheets share: the package, styles, and running text.

mod frames;
mod inline;
mod styles;
mod walk;

pub(super) use styles::{Look, Styles};
pub(super) use walk::{Scope, Walk};

use super::flow::Veil;
use super::parts::{Parts, push_property, unless_damaged};
use super::xml::Node;
use crate::{Document, HiddenReason, ReadError};

/// Returns the body of this kind, such as `office:text`. The file's properties go into `document`.
pub(super) fn open<'p>(
    parts: &'p Parts<'p>,
    kind: &str,
    document: &mut Document,
) -> Result<(Node<'p>, Styles<'p>), ReadError> {
    if parts.get("META-INF/manifest.xml")?.root().find("manifest:encryption-data").exists() {
        return Err(ReadError::PasswordProtected);
    }
    if let Some(meta) = unless_damaged(parts.get("meta.xml"))? {
        meta.root().first().children().for_each(|property| push_property(property, document));
    }
    let content = parts.get("content.xml")?.root();
    let body = content.child("office:body").child(kind).present();
    let body = body.ok_or(ReadError::damaged("its content is missing or of another kind"))?;
    Ok((body, Styles::new(parts.get("styles.xml")?.root(), content)))
}

/// All the words inside, a line a paragraph, however they are formatted.
pub(super) fn words(node: Node<'_>) -> String {
    let piece = |node| match (node, Node::name(node)) {
        (_, "text:p" | "text:h" | "text:line-break") => "\n",
        (_, "text:s" | "text:tab") => " ",
        (node, _) => Node::characters(node).unwrap_or_default(),
    };
    let unsigned = node.nodes().filter(|it| {
        !it.name().starts_with("dc:")
            && !it.name().starts_with("meta:")
            && !it.is("office:change-info")
    });
    unsigned
        .flat_map(|it| std::iter::once(it).chain(it.descendants()))
        .map(piece)
        .collect::<String>()
        .trim()
        .into()
}

/// The author and date of a comment or a tracked change.
pub(super) fn signed(node: Node<'_>, reason: HiddenReason) -> Veil<'_> {
    let [author, date] =
        ["dc:creator", "dc:date"].map(|name| node.find(name).present().map(Node::text));
    Veil { reason, author, date }
}
