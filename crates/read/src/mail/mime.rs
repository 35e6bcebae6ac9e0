//! EML files: messages in the form that they travel in.

use std::borrow::Cow;

use encoding_rs::Encoding;
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{
    Address, HeaderValue, Message, MessageParser, MessagePart, MimeHeaders, PartType,
};

use super::{headed, mailbox_label};
use crate::decode::{decode, decode_declared, marked_as_utf8};
use crate::format::FileType;
use crate::shape::Shape;
use crate::versions::set_aside_differences;
use crate::{
    Context, Document, Hidden, HiddenReason, Place, ReadError, format, html, member, text,
};

const DEEPEST_PART: u32 = 50;

/// The headers that a client shows, or that only say how the body is packed.
const ACCOUNTED_HEADERS: [&str; 10] = [
    "subject",
    "from",
    "to",
    "cc",
    "bcc",
    "reply-to",
    "date",
    "mime-version",
    "content-type",
    "content-transfer-encoding",
];

pub(crate) const EML: FileType = FileType {
    name: "an e-mail",
    extensions: "eml mht mhtml",
    media_types: "message/rfc822",
    shapes: &[Shape::Text],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let bytes = as_sent(bytes);
    let is_known = |header: &mail_parser::Header<'_>| is_accounted(header.name());
    let message = MessageParser::default().parse(bytes.trim_ascii_start());
    let message =
        message.filter(|m| m.parts.first().is_some_and(|root| root.headers.iter().any(is_known)));
    let mut message = message.ok_or_else(|| ReadError::Misnamed {
        named: "an e-mail".into(),
        found: "text without mail headers".into(),
    })?;
    discard_inner_messages(&mut message);
    let date = message.date().map(|date| date.to_rfc822());
    let mut document = headed(
        message.subject().unwrap_or_default(),
        &[
            ("From", addresses(message.from())),
            ("To", addresses(message.to())),
            ("Cc", addresses(message.cc())),
            ("Bcc", addresses(message.bcc())),
            ("Reply-To", addresses(message.reply_to())),
            (
                "Date",
                date.or_else(|| message.header_raw("Date").map(Into::into)).unwrap_or_default(),
            ),
        ],
    );
    document.push_hidden(Hidden::new(
        unshown_headers(&message),
        HiddenReason::MailHeader,
        Place::Flow,
    ));
    document.append(Parts { message: &message, context }.read(0, 0)?);
    Ok(document)
}

/// Undoes what an editor does on saving: a byte order mark, UTF-16, or lone carriage returns.
pub(super) fn as_sent(bytes: &[u8]) -> Cow<'_, [u8]> {
    let bytes: Cow<'_, [u8]> = match Encoding::for_bom(bytes) {
        Some(_) => decode(bytes).into_owned().into_bytes().into(),
        None => bytes.into(),
    };
    if memchr::memchr(b'\n', &bytes).is_some() {
        return bytes;
    }
    bytes.iter().map(|byte| if *byte == b'\r' { b'\n' } else { *byte }).collect()
}

/// They are read again as members. Dropped as a tree, thousands of them would overflow the stack.
fn discard_inner_messages(message: &mut Message<'_>) {
    fn take<'x>(message: &mut Message<'x>, taken: &mut Vec<PartType<'x>>) {
        let inner = message.parts.iter_mut().filter(|part| part.is_message());
        taken.extend(
            inner.map(|part| {
                std::mem::replace(&mut part.body, PartType::Message(Message::default()))
            }),
        );
    }
    let mut taken = Vec::new();
    take(message, &mut taken);
    while let Some(PartType::Message(mut inner)) = taken.pop() {
        take(&mut inner, &mut taken);
    }
}

fn is_accounted(header: &str) -> bool {
    ACCOUNTED_HEADERS.iter().any(|name| name.eq_ignore_ascii_case(header))
}

fn addresses(list: Option<&Address<'_>>) -> String {
    let each = list.into_iter().flat_map(Address::iter);
    let labels = each.map(|one| {
        mailbox_label(one.name().unwrap_or_default(), one.address().unwrap_or_default())
    });
    labels.collect::<Vec<_>>().join(", ")
}

fn unshown_headers(message: &Message<'_>) -> String {
    let lines = message.headers().iter().filter_map(|header| {
        let is_repeated_subject = header.name == mail_parser::HeaderName::Subject
            && header.value.as_text() != message.subject();
        if is_accounted(header.name()) && !is_repeated_subject {
            return None;
        }
        let raw =
            message.raw_message.get(header.offset_start as usize..header.offset_end as usize)?;
        let value = match mail_parser::parsers::MessageStream::new(raw).parse_unstructured() {
            HeaderValue::Text(text) => text,
            _ => String::from_utf8_lossy(raw),
        };
        Some(format!("{}: {}", header.name(), value.trim()))
    });
    lines.collect::<Vec<_>>().join("\n")
}

struct Parts<'a> {
    message: &'a Message<'a>,
    context: &'a Context<'a>,
}

impl Parts<'_> {
    fn read(&self, id: u32, depth: u32) -> Result<Document, ReadError> {
        let mut document = Document::default();
        let Some(part) = self.message.part(id) else { return Ok(document) };
        if depth > DEEPEST_PART {
            return Err(ReadError::damaged("its parts are nested too deeply"));
        }
        let media_type = media_type(part);
        match (&part.body, media_type.as_str()) {
            (_, "multipart/encrypted" | "application/pkcs7-mime" | "application/x-pkcs7-mime") => {
                return Err(ReadError::Unsupported {
                    found: "a message sealed with S/MIME or PGP".into(),
                });
            }
            (_, signature) if signature.ends_with("-signature") => {}
            (PartType::Multipart(children), _) => {
                let shown = match media_type.as_str() {
                    "multipart/alternative" => self.best_version(children),
                    "multipart/related" => children.first().copied(),
                    _ => None,
                };
                let mut others = Vec::new();
                for &child in children {
                    let mut part = self.read(child, depth + 1)?;
                    if shown.is_none_or(|shown| shown == child) {
                        document.append(part);
                    } else {
                        document.members.append(&mut part.members);
                        others.push(part);
                    }
                }
                set_aside_differences(&mut document, &others);
                document.push_hidden(Hidden::new(
                    self.text_around(part, children),
                    HiddenReason::UnusedPart,
                    Place::Flow,
                ));
            }
            (_, "text/html") if is_body(part) => {
                return html::read_text(&self.text(part), self.context);
            }
            (_, "text/plain" | "text/enriched") if is_body(part) => {
                return Ok(text::read_text(&unflow(part, self.text(part))));
            }
            // A style sheet or another version of the body that few clients show.
            (PartType::Text(_), "text/css" | "text/x-amp-html" | "text/watch-html")
                if is_body(part) => {}
            _ => document.members.push(self.attachment(part, &media_type)),
        }
        Ok(document)
    }

    /// What stands before a multipart's first child and after its last.
    fn text_around(&self, part: &MessagePart<'_>, children: &[u32]) -> String {
        let child = |id: Option<&u32>| self.message.part(*id?);
        let before = child(children.first()).map(|first| (part.offset_body, first.offset_header));
        let after = child(children.last()).map(|last| (last.offset_end, part.offset_end));
        let raw = |(from, to): (u32, u32)| self.message.raw_message.get(from as usize..to as usize);
        let around: String = before.into_iter().chain(after).filter_map(raw).map(decode).collect();
        // Most programs leave a note here for clients that know nothing of MIME.
        let is_own =
            |line: &&str| !line.is_empty() && !line.starts_with("--") && !line.contains("MIME");
        around.lines().filter(is_own).collect::<Vec<_>>().join("\n")
    }

    /// Clients show the last version that is formatted, or else the last plain one.
    fn best_version(&self, versions: &[u32]) -> Option<u32> {
        versions.iter().copied().max_by_key(|id| {
            self.message.part(*id).map(|part| match media_type(part).as_str() {
                _ if part.is_multipart() => 2,
                "text/html" if is_body(part) => 2,
                "text/plain" => 1,
                _ => 0,
            })
        })
    }

    fn attachment(&self, part: &MessagePart<'_>, media_type: &str) -> crate::Member {
        let extension =
            if part.is_message() { Some("eml") } else { format::extension_for(media_type) };
        let name = match (part.attachment_name().unwrap_or("attachment"), extension) {
            (name, Some(extension))
                if !format::is_supported_name(name)
                    && (part.is_message() || !name.contains('.')) =>
            {
                format!("{name}.{extension}")
            }
            (name, _) => name.into(),
        };
        member::read(&name, self.context, |context| {
            let declares_text = media_type.starts_with("text/") && charset(part).is_some();
            let bytes = if declares_text {
                marked_as_utf8(&self.text(part)).into()
            } else {
                self.bytes(part)
            };
            context.spend_unpacked(bytes.len() as u64)?;
            format::read(&name, &bytes, context)
        })
    }

    fn text(&self, part: &MessagePart<'_>) -> String {
        decode_declared(&self.bytes(part), charset(part)).into_owned()
    }

    /// The part as it was attached. The parser's own text takes UTF-8 for granted.
    fn bytes<'p>(&'p self, part: &'p MessagePart<'_>) -> Cow<'p, [u8]> {
        let is_utf8 = || {
            part.is_text()
                && charset(part) == Some(encoding_rs::UTF_8)
                && part.text_contents().is_some_and(|it| !it.contains('\u{fffd}'))
        };
        if part.is_binary() || is_utf8() {
            return part.contents().into();
        }
        let raw = self.message.raw_message.get(part.offset_body as usize..part.offset_end as usize);
        let decoded = raw.and_then(|raw| match part.encoding {
            mail_parser::Encoding::None => Some(raw.into()),
            mail_parser::Encoding::Base64 => base64_decode(raw).map(Cow::from),
            mail_parser::Encoding::QuotedPrintable => quoted_printable_decode(raw).map(Cow::from),
        });
        decoded.unwrap_or_else(|| part.contents().into())
    }
}

fn media_type(part: &MessagePart<'_>) -> String {
    match part.content_type().and_then(|found| Some((found.ctype(), found.subtype()?))) {
        Some(("multipart", _)) if !part.is_multipart() => "text/plain".into(),
        Some((kind, subtype)) => format!("{kind}/{subtype}").to_ascii_lowercase(),
        None if part.is_message() => "message/rfc822".into(),
        None => "text/plain".into(),
    }
}

fn parameter<'p>(part: &'p MessagePart<'_>, name: &str) -> Option<&'p str> {
    part.content_type()?.attribute(name)
}

fn charset(part: &MessagePart<'_>) -> Option<&'static Encoding> {
    // Programs write `us-ascii` when they did not look.
    let label =
        parameter(part, "charset").filter(|label| !label.eq_ignore_ascii_case("us-ascii"))?;
    Encoding::for_label_no_replacement(label.as_bytes())
}

fn is_body(part: &MessagePart<'_>) -> bool {
    part.attachment_name().is_none()
        && !part.content_disposition().is_some_and(|how| how.is_attachment())
}

/// In `format=flowed`, a space at the end of a line says that the line goes on.
fn unflow(part: &MessagePart<'_>, text: String) -> String {
    let says = |name, wanted| {
        parameter(part, name).is_some_and(|value| value.eq_ignore_ascii_case(wanted))
    };
    if !says("format", "flowed") {
        return text;
    }
    let mut flowed = String::new();
    for line in text.lines() {
        match line.strip_suffix(' ').filter(|_| line != "-- " && !line.starts_with('>')) {
            Some(shorter) => flowed.push_str(if says("delsp", "yes") { shorter } else { line }),
            None => flowed.extend([line, "\n"]),
        }
    }
    flowed
}
