//! PDF, read by what a viewer would draw.
//!
//! hayro runs each page on a [`recorder`], which keeps the [`scene`] that it paints. [`sight`]
//! judges each glyph from the order of painting, and [`look`] renders the page where that leaves a
//! doubt. The [`layout`] then makes paragraphs and tables of the words that are seen.

mod annotations;
mod catalog;
mod draw;
mod fonts;
mod geometry;
mod layers;
mod layout;
mod look;
mod objects;
mod overprint;
mod page;
mod raster;
mod recorder;
mod scan;
mod scene;
mod script;
mod sight;
mod type3;
mod words;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use image::GrayImage;
use kurbo::{Affine, Rect};
use rayon::prelude::*;

pub(crate) use self::draw::draw;
use self::layout::Sheet;
use self::page::{File, Reader};
use crate::format::FileType;
use crate::shape::Shape;
use crate::{Context, Document, Format, Ocr, OcrFailed, Place, ReadError, UnreadCause};

pub(crate) const PDF: FileType = FileType {
    name: "PDF",
    extensions: "pdf",
    media_types: "application/pdf",
    shapes: &[Shape::Pdf],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let pdf = open(bytes, context.options.password)?;
    let pages = pdf.pages();
    if pages.is_empty() {
        return Err(ReadError::damaged("it has no pages"));
    }
    context.spend_pages(pages.len() as u64)?;
    let catalog = pdf.xref().get::<Dict<'_>>(pdf.xref().root_id()).unwrap_or_default();

    let mut document = Document::new(Format::Pdf);
    document.pages = Some(pages.len() as u32);
    layout::compose(read_pages(pages, &File::new(&catalog, context))?, &mut document);
    context.spend_cells(document.cell_count())?;
    catalog::add_metadata(&pdf, &mut document);
    document.members = catalog::members(&pdf, &catalog, context);

    let is_empty = document.blocks.is_empty() && document.members.is_empty();
    match document.unread.first().filter(|_| is_empty).map(|unread| unread.cause) {
        Some(UnreadCause::NeedsOcr) => Err(ReadError::NeedsOcr),
        Some(UnreadCause::Damaged) => Err(ReadError::damaged("none of its pages can be read")),
        _ => Ok(document),
    }
}

/// Reads a picture as a scanned page that has no number.
pub(crate) fn read_scan(picture: &GrayImage, ocr: &dyn Ocr) -> Result<Document, OcrFailed> {
    // The layout's measures are in points, so the picture is taken for a sheet of paper.
    let to_page = Affine::scale(600.0 / f64::from(picture.width().max(1)));
    let pixels = Rect::new(0.0, 0.0, picture.width().into(), picture.height().into());
    let mut sheet = Sheet::new(Place::Flow, to_page.transform_rect_bbox(pixels));
    sheet.add_found(scan::recognise(ocr, picture, to_page)?);
    sheet.set_words([], Vec::new());
    let mut document = Document::new(Format::Image);
    layout::compose(vec![sheet], &mut document);
    document.blocks.iter_mut().for_each(|block| block.boxes.clear());
    document.tables.iter_mut().for_each(|table| table.row_boxes.clear());
    Ok(document)
}

fn open(bytes: &[u8], password: Option<&str>) -> Result<Pdf, ReadError> {
    let attempt = |password| {
        let opened = catch_unwind(|| Pdf::new_with_password(bytes.to_vec(), password));
        opened.unwrap_or(Err(LoadPdfError::Invalid))
    };
    // One password is given for many files, and a file that only restricts copying opens with none.
    let opened = attempt("").or_else(|error| password.map_or(Err(error), attempt));
    opened.map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) if password.is_some() => {
            ReadError::WrongPassword
        }
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => {
            ReadError::PasswordProtected
        }
        LoadPdfError::Decryption(_) => ReadError::Unsupported {
            found: "a PDF that is locked by other means than a password".into(),
        },
        LoadPdfError::Invalid => ReadError::damaged("its pages cannot be found"),
    })
}

/// Each thread takes the next page that is left, so that it loads the fonts only once.
fn read_pages<'a>(pages: &'a [Page<'a>], file: &'a File<'a>) -> Result<Vec<Sheet>, ReadError> {
    let next = AtomicUsize::new(0);
    let work = |_| {
        let mut reader = Reader::new(file);
        let mut sheets = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(page) = pages.get(index) else { return Ok(sheets) };
            let place = Place::Page(index as u32 + 1);
            // A page that trips the interpreter costs only itself.
            let read = catch_unwind(AssertUnwindSafe(|| reader.read(page, place.clone())));
            sheets.push(read.unwrap_or_else(|_| Ok(Sheet::unread(place, UnreadCause::Damaged)))?);
        }
    };
    let threads = rayon::current_num_threads().min(pages.len());
    let shares: Result<Vec<_>, ReadError> = (0..threads).into_par_iter().map(work).collect();
    let mut sheets: Vec<Sheet> = shares?.into_iter().flatten().collect();
    sheets.sort_by_key(|sheet| sheet.place.page());
    Ok(sheets)
}
