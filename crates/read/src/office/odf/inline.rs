//! OpenDocument's paragraphs, spans and fields.

use std::borrow::Cow;

use super::styles::is_true;
use super::{Look, Scope, Walk, signed, words};
use crate::office::canvas::Align;
use crate::office::flow::{Line, Veil};
use crate::office::page::Setting;
use crate::office::xml::Node;
use crate::{BlockKind, HiddenReason, ReadError};

/// The elements whose content shows, besides spans and links.
const FIELDS: &str = "meta meta-field ruby ruby-base date time page-number page-count page-continuation \
    chapter title subject description keywords file-name sheet-name template-name author-name \
    author-initials creator initial-creator creation-date creation-time modification-date \
    modification-time print-date print-time printed-by editing-cycles word-count character-count \
    paragraph-count sequence sequence-ref bookmark-ref reference-ref note-ref bibliography-mark \
    variable-set variable-get variable-input user-field-get user-field-input user-defined expression \
    text-input placeholder drop-down conditional-text database-display table-formula measure execute-macro";

enum Piece<'p> {
    Text(Cow<'p, str>, Look, Option<Veil<'p>>),
    Attached(String, Veil<'p>),
    Shape(Node<'p>, Option<Veil<'p>>),
    PageBreak,
}

impl<'p> Walk<'_, 'p> {
    pub(super) fn paragraph(
        &mut self,
        node: Node<'p>,
        mut scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        let style = scope.styles.chain("paragraph", node.get("text:style-name"));
        scope = self.filled(scope, "paragraph", node.get("text:style-name"));
        let in_body = scope.kind == BlockKind::Paragraph
            && scope.column.frame.is_none()
            && !self.flow.in_cell();
        let starts_page = style.get("fo:break-before") == "page"
            || !style.get("style:master-page-name").is_empty();
        if in_body && starts_page && self.pages.y > self.pages.paper.text.y0 {
            self.turn_page();
        }
        let mut kind = match scope.list.1 {
            0 if style.0.iter().any(|it| it.get("style:name") == "Title") => BlockKind::Heading(1),
            0 => BlockKind::Paragraph,
            depth => BlockKind::ListItem(depth as u8 - 1),
        };
        if node.is("text:h") {
            let level = node.number::<u8>("text:outline-level").unwrap_or(1).max(1);
            kind = BlockKind::Heading(level);
            if scope.list.1 == 0 && !node.is_set("text:is-list-header") {
                let outline =
                    scope.styles.common.child("office:styles").child("text:outline-style");
                self.count(outline, usize::from(level - 1), None);
            }
        }
        let hides = |field: Node<'_>| {
            field.is_set("text:is-hidden") || is_true(field.get("text:condition"))
        };
        let hidden = node.find_all("text:hidden-paragraph").any(hides);
        scope.veil = scope.veil.or(hidden.then_some(HiddenReason::NotDisplayed.into()));
        let (look, label) = (style.look(Look::default()), std::mem::take(&mut self.label));
        let mut pieces = Vec::new();
        self.gather(node, look, scope, &mut pieces);

        let length = |name| style.length(name).unwrap_or(0.0);
        let setting = Setting {
            indent: length("fo:margin-left"),
            first_line: length("fo:text-indent"),
            right_indent: length("fo:margin-right"),
            before: length("fo:margin-top").max(0.0),
            after: length("fo:margin-bottom").max(0.0),
            leading: None,
            exact_line: style.length("fo:line-height"),
            align: Align::named(style.get("fo:text-align")),
        };
        let kind = if scope.kind == BlockKind::Paragraph { kind } else { scope.kind };
        let mut label = Some(label);
        for (index, part) in
            pieces.split(|it| in_body && matches!(it, Piece::PageBreak)).enumerate()
        {
            if index > 0 {
                self.turn_page();
            }
            self.set(part, &setting, &mut label, kind, scope)?;
        }
        if in_body && style.get("fo:break-after") == "page" {
            self.turn_page();
        }
        Ok(())
    }

    fn set(
        &mut self,
        pieces: &[Piece<'p>],
        setting: &Setting,
        label: &mut Option<String>,
        kind: BlockKind,
        scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        let mut extent = scope.column.extent(setting);
        for piece in pieces {
            if let Piece::Text(text, look, _) = piece {
                extent.add(text, look.ink.points);
            }
        }
        if extent.points == 0.0 {
            extent.add("", 12.0);
        }
        let top = self.pages.y;
        let view = self.pages.set(&extent, setting, &scope.column);
        let mut line = Line::default();
        for piece in pieces {
            match piece {
                Piece::Text(text, look, veil) => {
                    let reason = view.concealed.or_else(|| look.ink.conceals(text, &view.behind));
                    line.push(text, veil.or(reason.map(Veil::from)));
                }
                Piece::Attached(text, veil) => line.attach(text, *veil),
                Piece::Shape(..) | Piece::PageBreak => {}
            }
        }
        if let Some(label) = label.take_if(|_| !line.seen.trim().is_empty()) {
            line.seen = label + line.seen.trim_start();
        }
        self.flow.line(kind, line)?;
        for piece in pieces {
            if let Piece::Shape(node, veil) = piece {
                self.shape(*node, top, Scope { veil: *veil, ..scope })?;
            }
        }
        Ok(())
    }

    fn gather(
        &mut self,
        parent: Node<'p>,
        look: Look,
        scope: Scope<'p>,
        pieces: &mut Vec<Piece<'p>>,
    ) {
        for node in parent.nodes() {
            let undisplayed = look.undisplayed.then_some(HiddenReason::NotDisplayed.into());
            let veil = scope.veil.or(self.deleting).or(undisplayed);
            let text = |text: Cow<'p, str>| Piece::Text(text, look, veil);
            let attached = |text, reason: HiddenReason| Piece::Attached(text, reason.into());
            let is_field = || {
                node.name().strip_prefix("text:").is_some_and(|name| {
                    name.starts_with("sender-") || FIELDS.split(' ').any(|it| it == name)
                })
            };
            let piece = match (node.characters(), node.name()) {
                (Some(characters), _) => text(collapsed(characters)),
                (_, "text:s") => text(" ".into()),
                (_, "text:tab") => text("\t".into()),
                (_, "text:line-break") => text("\n".into()),
                (_, "text:soft-page-break") => Piece::PageBreak,
                (_, "office:annotation") => {
                    Piece::Attached(words(node), signed(node, HiddenReason::Comment))
                }
                (_, "text:note") => {
                    self.waiting_notes.push((node, Scope { veil, list: ("", 0), ..scope }));
                    text(format!("[{}]", node.child("text:note-citation").text()).into())
                }
                (_, "text:change-start" | "text:change-end") => {
                    self.mark_change(node);
                    continue;
                }
                (_, "text:hidden-text")
                    if node.is_set("text:is-hidden") || is_true(node.get("text:condition")) =>
                {
                    attached(
                        node.attribute("text:string-value").unwrap_or(node.text()).into(),
                        HiddenReason::NotDisplayed,
                    )
                }
                (_, name) if name.starts_with("draw:") => Piece::Shape(node, veil),
                (_, name)
                    if node.get("text:display") != "none"
                        && (matches!(
                            name,
                            "text:span" | "text:a" | "text:hidden-text" | "loext:content-control"
                        ) || is_field()) =>
                {
                    let look = scope.styles.lineage("text", node.get("text:style-name")).look(look);
                    self.gather(node, look, scope, pieces);
                    attached(node.get("office:title").into(), HiddenReason::AlternativeText)
                }
                _ => attached(words(node), HiddenReason::NotDisplayed),
            };
            pieces.push(piece);
        }
    }
}

/// In a paragraph's XML, any run of white space is one space.
fn collapsed(text: &str) -> Cow<'_, str> {
    if !text.contains(['\n', '\t']) && !text.contains("  ") {
        return text.into();
    }
    let mut characters: Vec<_> =
        text.chars().map(|it| if it.is_ascii_whitespace() { ' ' } else { it }).collect();
    characters.dedup_by(|a, b| *a == ' ' && *b == ' ');
    characters.into_iter().collect()
}
