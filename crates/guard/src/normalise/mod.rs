//! Sees through disguises, for matching only: quotes keep the original text.

mod invisible;
mod template;

pub use invisible::draws_nothing;
pub use template::template_tokens;
