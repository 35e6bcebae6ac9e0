//! Answers from a scripted model.

mod flow;
mod history;
mod images;
mod notes;
mod options;
mod research;
mod verifier;

const LIBRARY: &str = "# Library rules\n\n\
    The library closes at 17:30 on weekdays. Members may borrow 12 books for 30 days.\n\n\
    The annual fee rose from 95 euros to 120 euros on 5 March 2024. \
    The library lent 1,234,567 books last year.\n\n\
    It has branches in Oslo, Rome and Bern. Renew books at https://library.example/renew today.\n";
