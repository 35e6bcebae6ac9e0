//! What kind of answer a question asks for, and whether a sentence holds one.

use super::terms;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Expectation {
    Amount,
    Time,
    Name,
    Reason,
}

/// Folded phrases that ask for each kind. The one that stands first in the question decides.
const ASKING: [(Expectation, &str); 4] = [
    (
        Expectation::Amount,
        "how many,how much,how long,how old,how far,how large,how big,how high,how tall,how fast,\
         what percent,what percentage,what proportion,what fraction,what age,what size,\
         the percentage,the number of,the population,the price,the cost,the size,\
         wie viel,wie viele,wieviel,wie lange,wie hoch,wie alt,combien,cuanto,cuanta,cuantos,cuantas,\
         quanto,quanta,quanti,quante,quantos,quantas,hoeveel,\
         сколько,скольких,сколькими,насколько,как долго,процент,количество,多少,いく",
    ),
    (
        Expectation::Time,
        "when,what year,which year,what years,what date,what day,what month,what time,what decade,\
         what century,which century,wann,welchem jahr,quand,quelle annee,cuando,que ano,quando,wanneer,\
         когда,каком году,какого года,каком веке,какие годы,какого числа,何時,何年,いつ,时候,哪年",
    ),
    (
        Expectation::Name,
        "who,whom,whose,where,the name,what country,which country,what city,which city,what company,\
         wer,wem,wen,wo,qui,quien,quienes,donde,chi,dove,quem,onde,waar,\
         кто,кого,кому,кем,чей,чья,чье,где,куда,откуда,звали,зовут,какой стране,каком городе,誰,谁,どこ,哪里",
    ),
    (Expectation::Reason, "why,warum,pourquoi,por que,perche,waarom,почему,зачем,なぜ"),
];

/// Question words that the lists of stop words lack.
const INTERROGATIVES: &str = "many,much,whose,would,could,please,tell,wann,warum,wieso,wer,wem,wen,\
    wieviel,viele,quel,quelle,quels,quelles,quand,combien,comment,pourquoi,quoi,cuanto,cuanta,cuantos,\
    cuantas,cuales,quanti,quantos,quantas,onde,hoeveel,wanneer,waar,waarom,welke,сколько,скольких,\
    насколько,какое,какие,каком,какую,каких,каким,какого,какому,какими,каков,какова,каково,каковы,\
    кого,кому,кем,чей,чья,чье,почему,откуда,является,являются,который,которая,которое,которые,\
    которых,которой,котором,которого,которую,多少,多,少,什,么,何,です,すか,ます,か,は,の,を,が,に,で";

const NUMBERS: &str = "one,two,three,four,five,six,seven,eight,nine,ten,eleven,twelve,fifteen,twenty,\
    thirty,forty,fifty,hundred,hundreds,thousand,thousands,million,millions,billion,dozen,half,twice,\
    zwei,drei,vier,funf,sechs,zehn,deux,trois,quatre,cinq,dix,dos,tres,cuatro,cinco,diez,\
    один,одна,два,две,двух,три,трех,четыре,четырех,пять,пяти,шесть,шести,семь,восемь,девять,десять";

const TIMES: &str = "january,february,march,april,june,july,august,september,october,november,\
    december,monday,tuesday,wednesday,thursday,friday,saturday,sunday,century,ago,noon,midnight,\
    года,году,века,веке";

const REASONS: &str = "because,due,since,reason,therefore,thus,order,weil,wegen,parce,porque,perche,\
    omdat,потому,поскольку,чтобы,поэтому";

fn listed(list: &str, word: &str) -> bool {
    list.split(',').any(|known| known == word)
}

pub(super) fn is_interrogative(word: &str) -> bool {
    listed(INTERROGATIVES, word)
}

impl Expectation {
    /// What a question of these folded words asks for, where its wording tells.
    pub fn of(words: &[String]) -> Option<Self> {
        let question = format!(" {} ", words.join(" "));
        let found = ASKING.iter().flat_map(|(kind, phrases)| {
            phrases
                .split(',')
                .filter_map(|phrase| Some((question.find(&format!(" {phrase} "))?, *kind)))
        });
        found.min_by_key(|(position, _)| *position).map(|(_, kind)| kind)
    }

    /// Whether `sentence` has something of this kind that the question does not have already.
    pub fn is_met_by(self, sentence: &str, question: &[String]) -> bool {
        let is_new = |word: &String| !question.contains(word);
        let mut new_words = terms::words(sentence).into_iter().filter(is_new);
        let has_digit = |word: &str| word.starts_with(|first: char| first.is_numeric());
        match self {
            Self::Amount => {
                new_words.any(|word| has_digit(&word) && !is_year(&word) || listed(NUMBERS, &word))
            }
            Self::Time => new_words.any(|word| has_digit(&word) || listed(TIMES, &word)),
            Self::Reason => new_words.any(|word| listed(REASONS, &word)),
            Self::Name => {
                let inner = sentence.split_whitespace().skip(1);
                let mut names = inner.filter(|word| word.starts_with(char::is_uppercase));
                names.any(|name| terms::words(name).first().is_some_and(is_new))
            }
        }
    }
}

fn is_year(word: &str) -> bool {
    word.parse().is_ok_and(|year: u32| (1000..2100).contains(&year))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_must_add_what_is_asked_for() {
        for (question, holds, lacks) in [
            ("How many seats in 2020?", "It had four seats.", "It had seats in 2021."),
            ("When did line 4 open?", "It opened in 1999.", "Line 4 opened late."),
            ("Who founded Norvik when it began?", "It was Ada Berg.", "They founded Norvik."),
            ("Сколько мест в зале?", "В зале 40 мест.", "В зале много мест."),
        ] {
            let words = terms::words(question);
            let expected = Expectation::of(&words).unwrap();
            assert!(expected.is_met_by(holds, &words), "{holds}");
            assert!(!expected.is_met_by(lacks, &words), "{lacks}");
        }
    }
}
