//! Outlook's MSG files: a Compound File with a stream for each property of the message.

use std::io::{Cursor, Read};

use cfb::CompoundFile;
use encoding_rs::{Encoding, UTF_16LE};

use super::{headed, mailbox_label, rtf};
use crate::decode::decode_declared;
use crate::format::FileType;
use crate::shape::Shape;
use crate::shape::describe;
use crate::versions::set_aside_differences;
use crate::{
    Context, Document, Hidden, HiddenReason, Member, Place, ReadError, format, html, member, text,
};

const SUBJECT: u16 = 0x0037;
const SENT_TIME: u16 = 0x0039;
const TRANSPORT_HEADERS: u16 = 0x007d;
const SENDER_NAME: u16 = 0x0c1a;
const SENDER_ADDRESS: u16 = 0x0c1f;
const DISPLAY_BCC: u16 = 0x0e02;
const DISPLAY_CC: u16 = 0x0e03;
const DISPLAY_TO: u16 = 0x0e04;
const DELIVERY_TIME: u16 = 0x0e06;
const PLAIN_BODY: u16 = 0x1000;
const RTF_BODY: u16 = 0x1009;
const HTML_BODY: u16 = 0x1013;
const DISPLAY_NAME: u16 = 0x3001;
const ATTACHMENT_DATA: u16 = 0x3701;
const ATTACHMENT_SHORT_NAME: u16 = 0x3704;
const ATTACHMENT_NAME: u16 = 0x3707;
const INTERNET_CODE_PAGE: u16 = 0x3fde;
const MESSAGE_CODE_PAGE: u16 = 0x3ffd;
const SENDER_SMTP_ADDRESS: u16 = 0x5d01;

const STORAGE: u16 = 0x000d;
const BYTE_TEXT: u16 = 0x001e;
const UTF16_TEXT: u16 = 0x001f;
const BINARY: u16 = 0x0102;

const FIXED_PROPERTIES: &str = "__properties_version1.0";
const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;

type File<'a> = CompoundFile<Cursor<&'a [u8]>>;

pub(crate) const MSG: FileType = FileType {
    name: "an Outlook message",
    extensions: "msg",
    media_types: "application/vnd.ms-outlook",
    shapes: &[Shape::Compound],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let mut file = CompoundFile::open(Cursor::new(bytes)).map_err(|_| damaged())?;
    if !file.is_stream(FIXED_PROPERTIES) {
        return Err(ReadError::Misnamed {
            named: "an Outlook message".into(),
            found: describe(bytes),
        });
    }
    Storage { file: &mut file, path: String::new(), context, encoding: None }.message()
}

fn damaged() -> ReadError {
    ReadError::damaged("its Compound File container is cut short or corrupt")
}

/// The folder of one message or attachment.
struct Storage<'s, 'a> {
    file: &'s mut File<'a>,
    path: String,
    context: &'s Context<'s>,
    encoding: Option<&'static Encoding>,
}

impl Storage<'_, '_> {
    fn message(&mut self) -> Result<Document, ReadError> {
        let fixed = self.stream(&format!("{}/{FIXED_PROPERTIES}", self.path))?.unwrap_or_default();
        let header_bytes = if self.path.is_empty() { 32 } else { 24 };
        let number = |id| fixed_property(fixed.get(header_bytes..)?, id);
        let encoding = |id| codepage::to_encoding_no_replacement(number(id)? as u16);
        self.encoding = encoding(MESSAGE_CODE_PAGE);
        let date = number(SENT_TIME).or_else(|| number(DELIVERY_TIME)).map(|ticks| {
            mail_parser::DateTime::from_timestamp(ticks / 10_000_000 - SECONDS_FROM_1601_TO_1970)
                .to_rfc822()
        });
        let address = self.text(&[SENDER_SMTP_ADDRESS, SENDER_ADDRESS])?;
        let address = if address.contains('@') { address.as_str() } else { "" };
        let fields = [
            ("From", mailbox_label(&self.text(&[SENDER_NAME])?, address)),
            ("To", self.text(&[DISPLAY_TO])?),
            ("Cc", self.text(&[DISPLAY_CC])?),
            ("Bcc", self.text(&[DISPLAY_BCC])?),
            ("Date", date.unwrap_or_default()),
        ];
        let mut document = headed(&self.text(&[SUBJECT])?, &fields);
        document.push_hidden(Hidden::new(
            self.text(&[TRANSPORT_HEADERS])?,
            HiddenReason::MailHeader,
            Place::Flow,
        ));
        let plain = text::read_text(&self.text(&[PLAIN_BODY])?);
        match self.formatted_body(encoding(INTERNET_CODE_PAGE))? {
            Some(body) => {
                document.append(html::read_text(&body, self.context)?);
                set_aside_differences(&mut document, &[plain]);
            }
            None => document.append(plain),
        }
        let entries = self.file.read_storage(format!("{}/", self.path)).map_err(|_| damaged())?;
        let attachments = entries.filter(|entry| entry.name().starts_with("__attach_version1.0_"));
        let paths: Vec<String> =
            attachments.map(|entry| format!("{}/{}", self.path, entry.name())).collect();
        for path in paths {
            document.members.push(Storage { file: self.file, path, ..*self }.attachment());
        }
        Ok(document)
    }

    /// The body as HTML. Outlook often keeps it only inside RTF.
    fn formatted_body(
        &mut self,
        encoding: Option<&'static Encoding>,
    ) -> Result<Option<String>, ReadError> {
        let html = match self.property(HTML_BODY, BINARY)? {
            Some(bytes) => decode_declared(&bytes, encoding).into_owned(),
            None => self.text(&[HTML_BODY])?,
        };
        if !html.trim().is_empty() {
            return Ok(Some(html));
        }
        let Some(packed) = self.property(RTF_BODY, BINARY)? else { return Ok(None) };
        let unpacked = rtf::unpack(&packed)
            .ok_or_else(|| ReadError::damaged("its formatted body is corrupt"))?;
        self.context.spend_unpacked(unpacked.len() as u64)?;
        Ok(Some(rtf::to_html(&unpacked)))
    }

    fn attachment(&mut self) -> Member {
        let name =
            self.text(&[ATTACHMENT_NAME, ATTACHMENT_SHORT_NAME, DISPLAY_NAME]).unwrap_or_default();
        let name = if name.is_empty() { "attachment" } else { &name };
        let path = self.path_of(ATTACHMENT_DATA, STORAGE);
        member::read(name, self.context, |context| {
            if self.file.is_stream(format!("{path}/{FIXED_PROPERTIES}")) {
                Storage { file: self.file, path, context, encoding: None }
                    .message()
                    .map(format::finish)
            } else {
                let embedded =
                    || ReadError::Unsupported { found: "an embedded or linked object".into() };
                format::read(
                    name,
                    &self.property(ATTACHMENT_DATA, BINARY)?.ok_or_else(embedded)?,
                    context,
                )
            }
        })
    }

    /// The first of these properties that the message has.
    fn text(&mut self, ids: &[u16]) -> Result<String, ReadError> {
        for &id in ids {
            if let Some(bytes) = self.property(id, UTF16_TEXT)? {
                return Ok(UTF_16LE.decode(&bytes).0.trim_end_matches('\0').into());
            } else if let Some(bytes) = self.property(id, BYTE_TEXT)? {
                return Ok(decode_declared(&bytes, self.encoding).trim_end_matches('\0').into());
            }
        }
        Ok(String::new())
    }

    fn property(&mut self, id: u16, kind: u16) -> Result<Option<Vec<u8>>, ReadError> {
        self.stream(&self.path_of(id, kind))
    }

    fn path_of(&self, id: u16, kind: u16) -> String {
        format!("{}/__substg1.0_{id:04X}{kind:04X}", self.path)
    }

    fn stream(&mut self, path: &str) -> Result<Option<Vec<u8>>, ReadError> {
        let Ok(mut stream) = self.file.open_stream(path) else { return Ok(None) };
        self.context.spend_unpacked(stream.len())?;
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).map_err(|_| damaged())?;
        Ok(Some(bytes))
    }
}

/// Numbers and times stand in one table: each row has a type, an id, flags and eight bytes.
fn fixed_property(table: &[u8], id: u16) -> Option<i64> {
    let row =
        table.as_chunks::<16>().0.iter().find(|row| row.get(2..4) == Some(&id.to_le_bytes()))?;
    Some(i64::from_le_bytes(*row.last_chunk()?))
}
