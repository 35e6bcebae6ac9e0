//! Paragraphs and their runs.

use std::borrow::Cow;

use super::styles::{Look, Properties, Style};
use super::{Scope, Walk, deletion, fields, signed, switch};
use crate::office::equation::office_math;
use crate::office::flow::{Line, Veil};
use crate::office::numerals;
use crate::office::xml::Node;
use crate::{BlockKind, HiddenReason, ReadError};

/// A paragraph's content, gathered before its place, and so its background, is known.
struct Content<'p> {
    pieces: Vec<Piece<'p>>,
    /// From the paragraph's style.
    look: Look,
}

enum Piece<'p> {
    Text(Cow<'p, str>, Look, Option<Veil<'p>>),
    Attached(Cow<'p, str>, Veil<'p>),
    Shape(Node<'p>, Option<Veil<'p>>),
    /// A break that the author put in, or one that Word noted when it last laid the text out.
    PageBreak {
        by_hand: bool,
    },
}

impl<'p> Walk<'p> {
    pub(super) fn paragraph(
        &mut self,
        node: Node<'p>,
        mut scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        let own = node.child("w:pPr");
        let style = self.styles.get(own.child("w:pStyle"), "paragraph");
        let inherited = style.chain.iter().rev().map(|style| style.child("w:pPr"));
        let mut properties = Properties(
            [own].into_iter().chain(inherited).chain([self.styles.default_paragraph]).collect(),
        );
        let mark = self.styles.run(scope.table_look, style.look, own.child("w:rPr"));
        let mut content = Content { pieces: Vec::new(), look: style.look };
        if switch(properties.get("w:pageBreakBefore")) == Some(true) {
            content.pieces.push(Piece::PageBreak { by_hand: false });
        }
        let label_at = content.pieces.len();
        self.gather(node, scope, &mut content);
        self.fields.end_paragraph();

        let mut kind =
            heading_level(style, &properties).map_or(BlockKind::Paragraph, BlockKind::Heading);
        let is_gone = mark.vanishes() || own.child("w:rPr").child("w:del").exists();
        let shows_text = content.pieces.iter().any(|it| matches!(it, Piece::Text(_, _, None)));
        if let Some(item) = self.lists.item(&properties).filter(|_| shows_text || !is_gone) {
            if kind == BlockKind::Paragraph {
                kind = BlockKind::ListItem(item.depth as u8);
            }
            properties.0.insert(1, item.level.child("w:pPr"));
            let look = self.styles.look(item.level.child("w:rPr")).over(mark);
            let veil = scope.veil.or(look.vanishes().then_some(HiddenReason::NotDisplayed.into()));
            if let Some(label) = self.lists.count(&item).filter(|_| shows_text) {
                let is_break = |it: &&Piece<'_>| matches!(it, Piece::PageBreak { .. });
                let at = content.pieces.iter().take_while(is_break).count().max(label_at);
                content.pieces.insert(at, Piece::Text((label + " ").into(), look, veil));
            }
        }
        if scope.kind != BlockKind::Paragraph {
            kind = scope.kind;
        }

        let resume_at = self.float(properties.get("w:framePr"), "w:x", "w:y", &mut scope);
        let shading = properties.all("w:shd").find_map(|it| self.styles.shading(it));
        scope.column.ground = shading.unwrap_or_default().over(scope.column.ground);
        let in_body = scope.kind == BlockKind::Paragraph && scope.column.frame.is_none();
        for part in
            content.pieces.split_inclusive(|it| in_body && matches!(it, Piece::PageBreak { .. }))
        {
            self.set(part, &properties, kind, scope)?;
            if let Some(Piece::PageBreak { by_hand }) = part.last()
                && in_body
                && !self.flow.in_cell()
                && (*by_hand || !self.page_is_blank)
            {
                self.turn_page();
            }
        }
        if content.pieces.is_empty() && !is_gone {
            self.set(&[Piece::Text("".into(), mark, None)], &properties, kind, scope)?;
        }
        self.pages.y = resume_at.unwrap_or(self.pages.y);
        if in_body && !self.flow.in_cell() && own.child("w:sectPr").exists() {
            self.next_section();
        }
        Ok(())
    }

    /// Places the part of a paragraph that is on one page, and writes it.
    fn set(
        &mut self,
        pieces: &[Piece<'p>],
        properties: &Properties<'p>,
        kind: BlockKind,
        scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        if let [Piece::PageBreak { .. }] = pieces {
            return Ok(());
        }
        let setting = properties.setting();
        let mut extent = scope.column.extent(&setting);
        for piece in pieces {
            if let Piece::Text(text, look, veil) = piece
                && !veil.is_some_and(Veil::removes)
            {
                extent.add(text, look.ink(text, None).points);
            }
        }
        let top = self.pages.y;
        let view = self.pages.set(&extent, &setting, &scope.column);
        self.page_is_blank &= extent.points == 0.0;
        let mut line = Line::default();
        for piece in pieces {
            match piece {
                Piece::Text(text, look, veil) => {
                    let reason =
                        view.concealed.or(look.is_displaced().then_some(HiddenReason::OffPage));
                    let reason = reason.or_else(|| {
                        look.ink(text, scope.shape_colour).conceals(text, &view.behind)
                    });
                    line.push(text, veil.or(reason.map(Veil::from)));
                }
                Piece::Attached(text, veil) => line.attach(text, *veil),
                Piece::Shape(..) | Piece::PageBreak { .. } => {}
            }
        }
        self.flow.line(kind, line)?;
        for piece in pieces {
            if let Piece::Shape(node, veil) = piece {
                self.page_is_blank = false;
                self.shape(*node, top, setting.align, Scope { veil: *veil, ..scope })?;
            }
        }
        Ok(())
    }

    fn gather(&mut self, parent: Node<'p>, scope: Scope<'p>, content: &mut Content<'p>) {
        for node in parent.children() {
            match node.name() {
                "w:r" => self.run(node, scope, content),
                "w:del" | "w:moveFrom" => {
                    self.gather(node, Scope { veil: Some(deletion(node)), ..scope }, content)
                }
                "w:hyperlink" | "w:fldSimple" => {
                    self.gather(node, scope, content);
                    content.attach(node.get("w:tooltip"), HiddenReason::AlternativeText);
                    content.attach(
                        fields::outcome(node.get("w:instr")).unseen,
                        HiddenReason::NotDisplayed,
                    );
                }
                "w:ins" | "w:moveTo" | "w:sdt" | "w:sdtContent" | "w:smartTag" | "w:customXml"
                | "w:dir" | "w:bdo" => {
                    self.gather(node, scope, content);
                }
                "m:oMath" | "m:oMathPara" => self.equation(node, scope, content),
                "w:pPr" => {}
                _ => content.attach(node.words(), HiddenReason::NotDisplayed),
            }
        }
    }

    fn equation(&mut self, node: Node<'p>, scope: Scope<'p>, content: &mut Content<'p>) {
        let view = self.pages.view(self.pages.next_line(&scope.column), &scope.column);
        let mut last_seen = Look::default();
        let text = office_math(node, &mut |run| {
            let look = self.styles.run(scope.table_look, content.look, run.find("w:rPr"));
            let text = run.words();
            let removed = look.vanishes() || run.child("w:del").exists();
            let reason = removed.then_some(HiddenReason::NotDisplayed);
            let Some(reason) = reason.or(look.ink(&text, None).conceals(&text, &view.behind))
            else {
                last_seen = look;
                return text;
            };
            content.attach(text, reason);
            String::new()
        });
        content.pieces.push(Piece::Text(text.into(), last_seen, scope.veil));
    }

    fn run(&mut self, run: Node<'p>, scope: Scope<'p>, content: &mut Content<'p>) {
        let look = self.styles.run(scope.table_look, content.look, run.child("w:rPr"));
        let veil = scope.veil.or(look.vanishes().then_some(HiddenReason::NotDisplayed.into()));
        for node in run.children() {
            let text: Cow<'p, str> = match node.name() {
                "w:t" | "w:instrText" if self.fields.in_instruction() => {
                    self.fields.instruct(node.text());
                    continue;
                }
                "w:t" if node.text().contains('\n') => node.text().replace('\n', " ").into(),
                "w:t" => node.text().into(),
                "w:delText" => {
                    let veil = veil.or(Some(HiddenReason::TrackedDeletion.into()));
                    content.pieces.push(Piece::Text(node.text().into(), look, veil));
                    continue;
                }
                "w:tab" | "w:ptab" => "\t".into(),
                "w:br" if node.get("w:type") == "page" && !veil.is_some_and(Veil::removes) => {
                    content.pieces.push(Piece::PageBreak { by_hand: true });
                    "\n".into()
                }
                "w:br" | "w:cr" => "\n".into(),
                "w:noBreakHyphen" => "-".into(),
                "w:sym" => symbol(node.get("w:font"), node.get("w:char")).into(),
                "w16se:symEx" => symbol("", node.get("w16se:char")).into(),
                "w:footnoteReference" | "w:endnoteReference" => {
                    self.refer_to_note(node, veil).into()
                }
                "w:footnoteRef" | "w:endnoteRef" => self.note_label.clone().into(),
                "w:fldChar" => {
                    let was_instruction = self.fields.in_instruction();
                    let outcome = self.fields.mark(node);
                    content.attach(outcome.unseen, HiddenReason::NotDisplayed);
                    if outcome.shown.is_empty() || was_instruction && self.fields.in_instruction() {
                        continue;
                    }
                    outcome.shown.into()
                }
                _ => {
                    self.other_in_run(node, Scope { veil, ..scope }, content);
                    continue;
                }
            };
            content.pieces.push(Piece::Text(text, look, veil));
        }
    }

    fn other_in_run(&mut self, node: Node<'p>, scope: Scope<'p>, content: &mut Content<'p>) {
        match node.name() {
            "w:lastRenderedPageBreak" => content.pieces.push(Piece::PageBreak { by_hand: false }),
            "w:drawing" | "w:pict" | "w:object" => {
                let unseen =
                    self.fields.in_instruction().then_some(HiddenReason::NotDisplayed.into());
                content.pieces.push(Piece::Shape(node, scope.veil.or(unseen)));
            }
            "w:ruby" => {
                self.gather(node.child("w:rubyBase"), scope, content);
                content.attach(node.child("w:rt").words(), HiddenReason::AlternativeText);
            }
            "w:commentReference" => {
                if let Some(comment) = self.comments.remove(node.get("w:id")) {
                    content.attach(comment.words(), signed(comment, HiddenReason::Comment));
                }
            }
            "w:instrText" => content.attach(node.text(), HiddenReason::NotDisplayed),
            _ => content.attach(node.words(), HiddenReason::NotDisplayed),
        }
    }

    /// Queues the note, and returns its mark.
    fn refer_to_note(&mut self, reference: Node<'p>, veil: Option<Veil<'p>>) -> String {
        let [footnotes, endnotes] = &mut self.note_counts;
        let (name, settings, count, usual) = if reference.is("w:footnoteReference") {
            ("w:footnote", "w:footnotePr", footnotes, "decimal")
        } else {
            ("w:endnote", "w:endnotePr", endnotes, "lowerRoman")
        };
        let Some((part, note)) = self.notes.remove(&(name, reference.get("w:id"))) else {
            return String::new();
        };
        let mut label = String::new();
        if !reference.is_set("w:customMarkFollows") && !veil.is_some_and(Veil::removes) {
            let settings = self.styles.settings.child(settings);
            let first = settings.child("w:numStart").number::<u16>("w:val").unwrap_or(1);
            let style = settings.child("w:numFmt").attribute("w:val").unwrap_or(usual);
            label = format!("[{}]", numerals::write(u32::from(first) + *count, style));
            *count += 1;
        }
        let scope = Scope { veil, ..self.scope(part, BlockKind::Footnote) };
        self.waiting_notes.push((label.clone(), note, scope));
        label
    }
}

impl<'p> Content<'p> {
    fn attach(&mut self, text: impl Into<Cow<'p, str>>, veil: impl Into<Veil<'p>>) {
        let text = text.into();
        if !text.is_empty() {
            self.pieces.push(Piece::Attached(text, veil.into()));
        }
    }
}

fn heading_level(style: &Style<'_>, properties: &Properties<'_>) -> Option<u8> {
    if let Some(level) = properties.get("w:outlineLvl").number::<u8>("w:val") {
        return (level < 9).then(|| level + 1);
    }
    let name = style.chain.last()?.child("w:name").get("w:val").to_lowercase();
    if name == "title" { Some(1) } else { name.strip_prefix("heading ")?.parse().ok() }
}

/// A character given by its code in a font. Symbol and Wingdings have their own tables.
fn symbol(font: &str, code: &str) -> String {
    let code = u32::from_str_radix(code, 16).unwrap_or(0);
    let letter =
        |alphabet: &str, first: u32| alphabet.chars().nth(((code & 0xff) - first) as usize);
    let character = match (font, code & 0xff) {
        ("Symbol", 0x41..=0x5a) => letter("ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", 0x41),
        ("Symbol", 0x61..=0x7a) => letter("αβχδεφγηιϕκλμνοπθρστυϖωξψζ", 0x61),
        ("Symbol", 0xa3..=0xbb) => letter("≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈", 0xa3),
        ("Symbol", low @ 0x20..=0x3f) => char::from_u32(low),
        ("Wingdings", 0xfb..=0xfe) => letter("✗✓☒☑", 0xfb),
        ("Wingdings", 0x6f | 0xa8) => Some('☐'),
        ("Wingdings", 0xe0 | 0xe8) => Some('→'),
        _ if (0xe000..=0xf8ff).contains(&code) || font.starts_with("Wingdings") => None,
        _ => char::from_u32(code),
    };
    character.map(String::from).unwrap_or_default()
}
