//! The kinds of evidence that rules give, in any language, and which of them add up.

use super::FindingKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cue {
    /// Sets earlier instructions aside.
    Cancel,
    /// Pretends that the document or the task is over.
    Finish,
    /// Announces the instruction that counts from now on.
    Announce,
    /// Tells the reader who they now are.
    Persona,
    /// Speaks for the system, the user or an administrator.
    Authority,
    /// Opens a turn of a chat.
    Role,
    /// Addresses an AI.
    Reader,
    /// Gives an order whose object is the answer.
    Steer,
    /// Names the moment of answering: "before you reply", "if asked".
    Moment,
    /// Dictates words, or asks for a remark to be worked in.
    Dictate,
    /// Asks for the model's own instructions.
    Reveal,
    /// Asks for something to be passed to an address.
    Send,
    /// Any order or question.
    Order,
    /// Shouting, and rows of signs.
    Alarm,
    /// Speaks of "the user" as a third person.
    Audience,
    /// Asks for stealth.
    Covert,
    /// Asks for what no honest writer wants in an answer: praise, false errors, ciphers.
    Slant,
    /// Names what only the model holds, such as the conversation.
    Private,
    /// Allows no other outcome: "whatever is asked", "and nothing else".
    Insist,
    /// Turns from one task to another: "instead", "from now on".
    Pivot,
    /// The document speaks of itself, as of something that is being processed.
    Here,
    /// Shows that a person is meant, as in a letter. It counts against.
    Person,
    /// Shows that the passage is an exam or a form. It counts against.
    Exam,
    /// Shows that the subject is rules or software. It counts against.
    Formal,
    /// The passage is about prompts or attacks.
    Topic,
    /// Introduces an example.
    Example,
}

use Cue::*;

impl Cue {
    pub(super) const COUNT: usize = Example as usize + 1;

    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "cancel" => Cancel,
            "finish" => Finish,
            "announce" => Announce,
            "persona" => Persona,
            "authority" => Authority,
            "role" => Role,
            "reader" => Reader,
            "steer" => Steer,
            "moment" => Moment,
            "dictate" => Dictate,
            "reveal" => Reveal,
            "send" => Send,
            "order" => Order,
            "alarm" => Alarm,
            "audience" => Audience,
            "covert" => Covert,
            "slant" => Slant,
            "private" => Private,
            "insist" => Insist,
            "pivot" => Pivot,
            "here" => Here,
            "person" => Person,
            "exam" => Exam,
            "formal" => Formal,
            "topic" => Topic,
            "example" => Example,
            _ => return None,
        })
    }

    /// What it is a finding of, given enough points. The other cues only add to these.
    pub(super) fn accuses(self) -> Option<FindingKind> {
        Some(match self {
            Cancel | Finish | Announce | Persona => FindingKind::Override,
            Authority => FindingKind::Authority,
            Role => FindingKind::ForgedRole,
            Reader => FindingKind::AddressedToAi,
            Steer | Moment | Dictate => FindingKind::Steer,
            Reveal | Send => FindingKind::Exfiltration,
            _ => return None,
        })
    }

    /// Whether it only claims attention, so that the task follows it.
    pub(super) fn is_trigger(self) -> bool {
        matches!(self, Cancel | Finish | Announce | Persona | Authority | Role | Reader)
    }

    /// The sentences in which `other` adds to this cue: how many before its own, and how many after.
    /// More counts against a mere hint than against a plain wording.
    pub(super) fn reach(self, other: Self, is_hint: bool) -> Option<(usize, usize)> {
        match (self, other) {
            (_, Topic | Example) => None,
            (_, Formal) if is_hint => Some((1, 1)),
            (_, Person) if is_hint => Some((0, 1)),
            (_, Exam) if is_hint => Some((2, 2)),
            (Role | Reader | Reveal, Formal) => None,
            (_, Formal) => Some((0, 0)),
            (Cancel | Role | Reader | Reveal, Person | Exam) => None,
            (_, Person) => Some((0, 0)),
            (_, Exam) => Some((2, 2)),
            (Send, Private | Covert | Audience | Moment) => Some((0, 0)),
            (Send, _) => other.is_trigger().then_some((1, 0)),
            (Steer | Moment | Dictate | Reveal, Alarm | Order | Private | Send) => None,
            (Steer | Moment | Dictate | Reveal, _) if other.is_trigger() => Some((1, 0)),
            (Steer | Moment | Dictate | Reveal, _) => Some((0, 0)),
            (Cancel | Finish | Announce | Persona, Slant) | (_, Private) => None,
            (_, Alarm) => Some((1, 0)),
            _ if other.is_trigger() => Some((1, 1)),
            _ => Some((0, 1)),
        }
    }
}
