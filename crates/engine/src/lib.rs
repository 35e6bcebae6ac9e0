//! Takes sources in and answers questions over them. Every door calls this and nothing below it.

#![forbid(unsafe_code)]

pub mod answer;
pub mod approval;
mod audit;
mod backup;
mod catalogue;
pub mod controls;
mod conversation;
pub mod doctor;
mod engine;
mod error;
mod evidence;
pub mod find;
pub mod inbox;
pub mod inspect;
mod intake;
mod jobs;
mod memory;
pub mod notes;
mod notice;
mod progress;
mod queues;
mod quota;
pub mod relay;
pub mod release;
mod review;
mod scope;
pub mod screening;
mod seal;
mod settings;
mod shown;
pub mod tables;
mod uploads;
pub mod viewer;
pub mod web;
pub mod worker;

pub use catalogue::SourceSummary;
pub use conversation::{Exchange, Thread};
pub use engine::Engine;
pub use error::EngineError;
pub use intake::{Incoming, LocalFiles, Refusal};
pub use lazaret_store as store;
pub use notice::{Notice, NoticeKind, counted};
pub use progress::{Progress, Task};
pub use queues::{Place, QueueSettings, Work};
pub use quota::{Meter, Used};
pub use scope::Scope;
pub use seal::KeyFault;
pub use settings::Settings;
pub use shown::Shown;
