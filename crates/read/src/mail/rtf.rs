//! The RTF body of an Outlook message: HTML in a wrapper, or formatted text that becomes HTML.

use std::fmt::Write;

use encoding_rs::{Encoding, WINDOWS_1252};

/// What the format's dictionary holds before the first byte, as MS-OXRTFCP gives it.
const DICTIONARY_START: &[u8] =
    b"{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \
    \\fswiss \\fmodern \\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\\colortbl\
    \\red0\\green0\\blue0\r\n\\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";
const DICTIONARY_BYTES: usize = 4096;

/// Groups that hold settings or pictures, and no text.
const NOT_TEXT: [&str; 7] =
    ["fonttbl", "stylesheet", "info", "pict", "object", "fldinst", "listtable"];

pub fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    let (header, data) = packed.split_at_checked(16)?;
    match header.get(8..12)? {
        b"MELA" => return Some(data.to_vec()),
        b"LZFu" => {}
        _ => return None,
    }
    let (mut out, mut data) = (DICTIONARY_START.to_vec(), data.iter().copied());
    'data: while let Some(flags) = data.next() {
        for bit in 0..8 {
            let Some(byte) = data.next() else { break 'data };
            if flags >> bit & 1 == 0 {
                out.push(byte);
                continue;
            }
            let reference = usize::from(u16::from_be_bytes([byte, data.next()?]));
            let distance = (out.len() + DICTIONARY_BYTES - (reference >> 4)) % DICTIONARY_BYTES;
            if distance == 0 {
                break 'data;
            }
            for _ in 0..(reference & 15) + 2 {
                out.push(*out.get(out.len().checked_sub(distance)?)?);
            }
        }
    }
    Some(out.split_off(DICTIONARY_START.len()))
}

/// What a pair of braces scopes.
#[derive(Clone, Copy, Default)]
struct Group {
    skipped: bool,
    /// It holds the original HTML's markup.
    is_markup: bool,
    /// It is there only for programs that know nothing of the HTML.
    rtf_only: bool,
    is_colour_table: bool,
    fallback_length: usize,
    look: Look,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Look {
    vanished: bool,
    half_points: Option<i32>,
    colour: usize,
    background: usize,
}

struct Converter {
    html: String,
    wraps_html: bool,
    encoding: &'static Encoding,
    /// Bytes that wait to be decoded together, as one character may take several.
    pending: Vec<u8>,
    /// How many bytes still stand in for the last Unicode character.
    fallback: usize,
    colours: Vec<Option<[i32; 3]>>,
    written_look: Look,
    group: Group,
}

pub fn to_html(rtf: &[u8]) -> String {
    let mut converter = Converter {
        html: String::new(),
        wraps_html: false,
        encoding: WINDOWS_1252,
        pending: Vec::new(),
        fallback: 0,
        colours: vec![None],
        written_look: Look::default(),
        group: Group { fallback_length: 1, ..Group::default() },
    };
    let (mut rest, mut outer) = (rtf, Vec::new());
    loop {
        rest = match rest {
            [] => break,
            [b'\r' | b'\n' | 0, rest @ ..] => rest,
            [b'{', rest @ ..] => {
                converter.flush();
                outer.push(converter.group);
                rest
            }
            [b'}', rest @ ..] => {
                converter.flush();
                converter.group = outer.pop().unwrap_or(converter.group);
                rest
            }
            [b'\\', b'\'', high, low, rest @ ..] => {
                let digit = |digit: &u8| char::from(*digit).to_digit(16).unwrap_or(0) as u8;
                converter.byte(digit(high) << 4 | digit(low));
                rest
            }
            [b'\\', byte @ (b'\\' | b'{' | b'}'), rest @ ..] => {
                converter.byte(*byte);
                rest
            }
            [b'\\', rest @ ..] => {
                let (word, number, rest) = control_word(rest);
                converter.flush();
                converter.obey(word, number);
                rest
            }
            [byte, rest @ ..] => {
                converter.byte(*byte);
                rest
            }
        };
    }
    converter.flush();
    converter.html
}

/// Splits off what follows a backslash: a word with its number, or one sign.
fn control_word(text: &[u8]) -> (&str, Option<i32>, &[u8]) {
    let letters = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let (word, rest) = text.split_at(letters.max(1).min(text.len()));
    let word = str::from_utf8(word).unwrap_or_default();
    if letters == 0 {
        return (word, None, rest);
    }
    let in_number = |(at, byte): &(usize, &u8)| byte.is_ascii_digit() || (*at, **byte) == (0, b'-');
    let (number, rest) = rest.split_at(rest.iter().enumerate().take_while(in_number).count());
    let number = str::from_utf8(number).ok().and_then(|number| number.parse().ok());
    (word, number, rest.strip_prefix(b" ").unwrap_or(rest))
}

impl Converter {
    fn obey(&mut self, word: &str, number: Option<i32>) {
        let (on, index) = (number != Some(0), number.unwrap_or(0).max(0) as usize);
        match word {
            "fromhtml" => self.wraps_html = true,
            "ansicpg" => {
                self.encoding = codepage::to_encoding(index as u16).unwrap_or(self.encoding)
            }
            "htmltag" => (self.group.skipped, self.group.is_markup) = (false, true),
            "htmlrtf" => self.group.rtf_only = on,
            "colortbl" => self.group.is_colour_table = true,
            "red" | "green" | "blue" => {
                let channels = self.colours.last_mut().map(|colour| colour.get_or_insert_default());
                let position = ["red", "green", "blue"].iter().position(|name| *name == word);
                if let Some(channel) = channels.and_then(|channels| channels.get_mut(position?)) {
                    *channel = number.unwrap_or(0);
                }
            }
            "plain" => self.group.look = Look::default(),
            "v" => self.group.look.vanished = on,
            "fs" => self.group.look.half_points = number,
            "cf" => self.group.look.colour = index,
            "highlight" | "cb" | "chcbpat" | "cbpat" | "clcbpat" => {
                self.group.look.background = index
            }
            "uc" => self.group.fallback_length = index,
            "u" => {
                self.write(&String::from_utf16_lossy(&[number.unwrap_or(0) as u16]));
                self.fallback = self.group.fallback_length;
            }
            "par" | "line" | "row" => self.write("\n"),
            "tab" | "cell" | "~" => self.write(" "),
            "lquote" | "rquote" => self.write("’"),
            "ldblquote" | "rdblquote" => self.write("\""),
            "endash" | "emdash" => self.write("–"),
            _ => self.group.skipped |= word == "*" || NOT_TEXT.contains(&word),
        }
    }

    fn byte(&mut self, byte: u8) {
        if self.group.is_colour_table {
            self.colours.extend((byte == b';').then_some(None));
        } else if self.fallback > 0 {
            self.fallback -= 1;
        } else {
            self.pending.push(byte);
        }
    }

    fn flush(&mut self) {
        if !self.pending.is_empty() {
            let pending = std::mem::take(&mut self.pending);
            self.write(&self.encoding.decode_without_bom_handling(&pending).0);
        }
    }

    fn write(&mut self, text: &str) {
        if self.group.skipped || self.group.rtf_only && !self.group.is_markup {
            return;
        } else if self.wraps_html {
            return self.html.push_str(text);
        }
        let look = self.group.look;
        if std::mem::replace(&mut self.written_look, look) != look {
            self.html.push_str(if look.vanished { "</span><span hidden" } else { "</span><span" });
            write!(self.html, " style='font-size:{}pt", look.half_points.unwrap_or(24) / 2).ok();
            for (property, index) in [("color", look.colour), ("background", look.background)] {
                if let Some(Some([red, green, blue])) =
                    self.colours.get(index).filter(|_| index > 0)
                {
                    write!(self.html, ";{property}:rgb({red},{green},{blue})").ok();
                }
            }
            self.html.push_str("'>");
        }
        self.html.push_str(&text.replace('&', "&amp;").replace('<', "&lt;").replace('\n', "<br>"));
    }
}
