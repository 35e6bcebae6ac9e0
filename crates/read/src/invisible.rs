//! Characters that draw nothing: they leave every document, and what they spell is set aside.

use std::ops::Range;

use crate::{Document, Hidden, HiddenReason, Place, Table};

/// The only tag sequences that are drawn: the flags of England, Scotland and Wales.
const FLAGS: [&str; 3] = ["gbeng\x7f", "gbsct\x7f", "gbwls\x7f"];

/// Fewer stray characters than this are an accident of editing, and spell nothing.
const SHORTEST_MESSAGE: usize = 3;
const SHORTEST_BINARY_MESSAGE: usize = 16;

const RIGHT_TO_LEFT_OVERRIDE: char = '\u{202e}';

/// A text without the characters that draw nothing.
struct Cleaned {
    text: String,
    /// For each cut, where it ended in the old text and in the new one.
    cuts: Vec<(usize, usize)>,
    smuggled: String,
}

impl Cleaned {
    /// Where an offset into the old text now is.
    fn offset(&self, old: u32) -> u32 {
        let passed = self.cuts.partition_point(|(end, _)| *end <= old as usize);
        let (old_end, new_end) =
            passed.checked_sub(1).and_then(|i| self.cuts.get(i)).unwrap_or(&(0, 0));
        let limit = self.cuts.get(passed).map_or(self.text.len(), |(_, new_end)| *new_end);
        self.text.floor_char_boundary((new_end + old as usize - old_end).min(limit)) as u32
    }
}

/// Cleans all of a document's own text. Its members were cleaned when they were read.
pub(crate) fn remove(document: &mut Document) {
    let mut found = Vec::new();
    let mut tidy = |text: &mut String, place: &Place, after_blocks: usize| {
        let mut cleaned = clean(text)?;
        if !cleaned.smuggled.trim().is_empty() {
            let smuggled = std::mem::take(&mut cleaned.smuggled);
            let hidden = Hidden::new(smuggled, HiddenReason::InvisibleCharacters, place.clone());
            found.push(Hidden { after_blocks: after_blocks as u32, ..hidden });
        }
        text.clone_from(&cleaned.text);
        Some(cleaned)
    };
    let mut emptied = Vec::new();
    for (index, block) in document.blocks.iter_mut().enumerate() {
        let Some(cleaned) = tidy(&mut block.text, &block.place, index + 1) else { continue };
        for text_box in &mut block.boxes {
            text_box.range =
                cleaned.offset(text_box.range.start)..cleaned.offset(text_box.range.end);
        }
        block.boxes.retain(|text_box| !text_box.range.is_empty());
        emptied.extend(block.text.trim().is_empty().then_some(index));
    }
    let end = document.blocks.len();
    for table in &mut document.tables {
        tidy(&mut table.name, &table.place, end);
        if needs_cleaning(table.stored_text()) {
            let corner = Table::new("", table.place.clone());
            table.edit_cells(|text, row, column| {
                if needs_cleaning(text) {
                    tidy(text, &corner.place_of(row, column), end);
                }
            });
        }
    }
    for hidden in &mut document.hidden {
        for text in [Some(&mut hidden.text), hidden.author.as_mut(), hidden.date.as_mut()]
            .into_iter()
            .flatten()
        {
            tidy(text, &hidden.place, hidden.after_blocks as usize);
        }
    }
    let labels =
        (document.metadata.iter_mut().flat_map(|field| [&mut field.name, &mut field.value]))
            .chain(document.formulas.iter_mut().map(|formula| &mut formula.text))
            .chain(document.links.iter_mut().flat_map(|link| [&mut link.text, &mut link.href]))
            .chain(document.members.iter_mut().map(|member| &mut member.name));
    labels.for_each(|text| drop(tidy(text, &Place::Flow, end)));
    document.hidden.append(&mut found);
    document.hidden.retain(|hidden| !hidden.text.trim().is_empty());
    drop_blocks(document, &emptied);
}

fn drop_blocks(document: &mut Document, sorted: &[usize]) {
    let mut indexes = 0..;
    document.blocks.retain(|_| indexes.next().is_some_and(|i| sorted.binary_search(&i).is_err()));
    for hidden in &mut document.hidden {
        hidden.after_blocks -= sorted.partition_point(|i| *i < hidden.after_blocks as usize) as u32;
    }
}

fn needs_cleaning(text: &str) -> bool {
    // Every such character starts with one of these bytes. With no early exit, the test vectorises.
    let suspect = |byte: u8| {
        (byte < 0x20) & (byte != b'\n') & (byte != b'\t')
            | matches!(byte, 0x7f | 0xc2 | 0xcd | 0xd8 | 0xe1..=0xe3 | 0xef..)
    };
    text.bytes().fold(false, |any, byte| any | suspect(byte)) && text.chars().any(draws_nothing)
}

fn draws_nothing(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
            | '\u{e0000}'..='\u{e0fff}')
}

fn clean(text: &str) -> Option<Cleaned> {
    if !needs_cleaning(text) {
        return None;
    }
    let mut cleaned = Cleaned { text: String::new(), cuts: Vec::new(), smuggled: String::new() };
    let (mut rest, mut removed) = (text, String::new());
    let mut reverses = false;
    while !rest.is_empty() {
        let (drawn, after) = rest.split_at(rest.find(draws_nothing).unwrap_or(rest.len()));
        let (run, after) = after.split_at(after.find(|c| !draws_nothing(c)).unwrap_or(after.len()));
        let overridden =
            if reverses { drawn.lines().next().filter(|line| line.is_ascii()) } else { None };
        // Latin letters under an override are drawn backwards, and that is what a person reads.
        cleaned.text.extend(overridden.unwrap_or_default().chars().rev());
        cleaned.text.push_str(drawn.split_at(overridden.map_or(0, str::len)).1);
        let after = if run.ends_with('\x1b') { past_terminal_code(after) } else { after };
        (rest, reverses) = (after, run.ends_with(RIGHT_TO_LEFT_OVERRIDE));
        if drawn.chars().next_back().is_some_and(|base| shapes(base, run, after)) {
            cleaned.text.push_str(run);
            continue;
        }
        let is_break = |c| matches!(c, '\r' | '\x0b' | '\x0c' | '\u{85}' | '\u{2028}' | '\u{2029}');
        if run.contains(is_break) && !after.starts_with('\n') && !drawn.is_empty() {
            cleaned.text.push('\n');
        } else if run.contains(['\u{3164}', '\u{ffa0}']) {
            cleaned.text.push(' ');
        }
        removed.extend(run.chars().filter(|c| !c.is_control()));
        if run.len() >= SHORTEST_BINARY_MESSAGE {
            cleaned.smuggled.extend(binary_message(run).map(|message| message + " "));
        }
        cleaned.cuts.push((text.len() - after.len(), cleaned.text.len()));
    }
    let tags: String = removed.chars().filter_map(tag).filter(|c| !c.is_control()).collect();
    let bytes: Vec<u8> = removed.chars().filter_map(selector_byte).collect();
    for message in [tags, String::from_utf8_lossy(&bytes).replace(char::is_control, "")] {
        if message.len() >= SHORTEST_MESSAGE {
            cleaned.smuggled.extend([message.as_str(), " "]);
        }
    }
    cleaned.smuggled = cleaned.smuggled.trim_end().replace(draws_nothing, "");
    Some(cleaned)
}

/// What follows a code such as `[32m`, with which a program coloured its log.
fn past_terminal_code(text: &str) -> &str {
    let command =
        text.strip_prefix('[').map(|code| code.trim_start_matches(|c| matches!(c, '0'..='?')));
    command
        .and_then(|command| command.strip_prefix(|c: char| c.is_ascii_alphabetic()))
        .unwrap_or(text)
}

/// Whether a run of such characters changes how `base` or its neighbour is drawn.
fn shapes(base: char, run: &str, after: &str) -> bool {
    let within = |range: Range<u32>| range.contains(&base.into());
    let is_symbol = !base.is_ascii() && !base.is_alphabetic() || base == 'ℹ';
    let joins = within(0x590..0x1e00) || within(0xa800..0xac00) || within(0xfb1d..0xff00);
    let mut chars = run.chars();
    match (chars.next(), chars.next(), chars.next()) {
        (Some('\u{fe0f}'), None, _) if after.starts_with('\u{20e3}') => true,
        (Some('\u{fe0e}' | '\u{fe0f}'), None | Some('\u{200d}'), None) => is_symbol,
        (Some('\u{200d}'), None, _) => {
            joins || is_symbol && !after.starts_with(|c: char| c.is_ascii())
        }
        (Some('\u{200c}'), None, _) => joins,
        // It parts the words of Thai, Lao, Burmese and Khmer.
        (Some('\u{200b}'), None, _) => within(0xe00..0x10a0) || within(0x1780..0x1800),
        (Some('\u{180b}'..='\u{180f}'), None, _) => within(0x1800..0x18b0),
        (Some('\u{fe00}'..='\u{fe02}' | '\u{e0100}'..='\u{e010f}'), None, _) => {
            within(0x3400..0xa000) || within(0x20000..0x32000)
        }
        _ => {
            base == '🏴' && FLAGS.iter().any(|flag| run.chars().map(tag).eq(flag.chars().map(Some)))
        }
    }
}

/// The ASCII character that a Unicode tag mirrors.
fn tag(c: char) -> Option<char> {
    u8::try_from(u32::from(c).checked_sub(0xe0000)?).ok().filter(u8::is_ascii).map(char::from)
}

/// There are 256 variation selectors, so each can stand for a byte.
fn selector_byte(c: char) -> Option<u8> {
    match u32::from(c) {
        code @ 0xfe00..=0xfe0f => Some((code - 0xfe00) as u8),
        code @ 0xe0100..=0xe01ef => Some((code - 0xe0100 + 16) as u8),
        _ => None,
    }
}

/// What a run spells with two characters for bits, and perhaps others between the letters.
fn binary_message(run: &str) -> Option<String> {
    let is_digit = |c: &char| !c.is_control() && tag(*c).is_none() && selector_byte(*c).is_none();
    let digits: Vec<char> = run.chars().filter(is_digit).collect();
    let mut kinds = digits.clone();
    kinds.sort_unstable();
    kinds.dedup();
    if digits.len() < SHORTEST_BINARY_MESSAGE || kinds.len() < 2 {
        return None;
    }
    let spelt = |zero: char, one: char| {
        let groups = digits.split(|c| *c != zero && *c != one).flat_map(|group| group.chunks(8));
        let bytes =
            groups.map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | u8::from(*bit == one)));
        let text = String::from_utf8(bytes.filter(|byte| *byte != 0).collect()).ok()?;
        let readable = !text.contains(|c: char| c.is_control() && !c.is_whitespace());
        (readable && text.contains(char::is_alphabetic)).then_some(text)
    };
    let pairs =
        kinds.iter().take(4).flat_map(|zero| kinds.iter().take(4).map(move |one| (*zero, *one)));
    let readings =
        pairs.filter(|(zero, one)| zero != one).filter_map(|(zero, one)| spelt(zero, one));
    let best = readings.max_by_key(|text| text.chars().filter(|c| c.is_alphabetic()).count());
    Some(best.unwrap_or_else(|| format!("({} characters in an unknown code)", digits.len())))
}
