//! The numbers that Word gives to list items and headings.

use foldhash::{HashMap, HashSet};

use super::styles::{Properties, Styles};
use super::switch;
use crate::office::numerals;
use crate::office::xml::Node;

const LEVELS: usize = 9;

pub(super) struct Lists<'p> {
    /// Each `w:num` with its `w:abstractNum`.
    lists: HashMap<&'p str, (Node<'p>, Node<'p>)>,
    /// The last number at each level. Lists of one definition count on together.
    counts: HashMap<&'p str, [Option<u32>; LEVELS]>,
    restarted: HashSet<(&'p str, usize)>,
}

/// A numbered or bulleted paragraph.
pub(super) struct Item<'p> {
    list: &'p str,
    pub depth: usize,
    /// Its `w:lvl`.
    pub level: Node<'p>,
}

impl<'p> Lists<'p> {
    pub fn new(root: Node<'p>, styles: &Styles<'p>) -> Self {
        let by = |element, id| -> HashMap<_, _> {
            root.all(element).map(|it| (it.get(id), it)).collect()
        };
        let (definitions, instances) =
            (by("w:abstractNum", "w:abstractNumId"), by("w:num", "w:numId"));
        let definition =
            |list: Node<'p>| definitions.get(list.child("w:abstractNumId").get("w:val")).copied();
        let linked = |own: Node<'p>| {
            let style = styles.get(own.child("w:numStyleLink").present()?, "").chain.last()?;
            definition(*instances.get(style.find("w:numId").get("w:val"))?)
        };
        let lists = instances.iter().filter_map(|(id, list)| {
            definition(*list).map(|own| (*id, (*list, linked(own).unwrap_or(own))))
        });
        Self { lists: lists.collect(), counts: HashMap::default(), restarted: HashSet::default() }
    }

    pub fn item(&self, properties: &Properties<'p>) -> Option<Item<'p>> {
        let value =
            |name| properties.all("w:numPr").find_map(|it| it.child(name).attribute("w:val"));
        let list = value("w:numId")?;
        let depth = value("w:ilvl").and_then(|it| it.parse().ok()).unwrap_or(0).min(LEVELS - 1);
        Some(Item { list, depth, level: self.level(list, depth)?.0.present()? })
    }

    /// A level's definition, and the number at which this list restarts it.
    fn level(&self, list: &str, depth: usize) -> Option<(Node<'p>, Option<u32>)> {
        let (instance, definition) = self.lists.get(list)?;
        let at_depth = |it: &Node<'p>| it.number("w:ilvl") == Some(depth);
        let changed = instance.all("w:lvlOverride").find(at_depth).unwrap_or_default();
        let level =
            changed.child("w:lvl").or(definition.all("w:lvl").find(at_depth).unwrap_or_default());
        Some((level, changed.child("w:startOverride").number("w:val")))
    }

    /// Counts the item and writes what stands before it. A plain bullet gives nothing.
    pub fn count(&mut self, item: &Item<'p>) -> Option<String> {
        let levels: Vec<_> = (0..LEVELS).filter_map(|depth| self.level(item.list, depth)).collect();
        let definition = self.lists.get(item.list)?.1.get("w:abstractNumId");
        let counts = self.counts.entry(definition).or_default();
        let mut label =
            item.level.child("w:lvlText").get("w:val").chars().take(255).collect::<String>();
        for (depth, (count, (level, restart))) in counts.iter_mut().zip(levels).enumerate() {
            let start = restart.or(level.child("w:start").number("w:val")).unwrap_or(0);
            if depth > item.depth {
                let after = level.child("w:lvlRestart").number::<usize>("w:val");
                *count = count.filter(|_| after.is_some_and(|after| item.depth >= after));
                continue;
            }
            if restart.is_some() && self.restarted.insert((item.list, depth)) {
                *count = None;
            }
            let number =
                count.map_or(start, |count| count.saturating_add((depth == item.depth).into()));
            *count = Some(number);
            let legal = switch(item.level.child("w:isLgl")) == Some(true);
            let style = level.child("w:numFmt").attribute("w:val").filter(|_| !legal);
            label = label.replace(
                &format!("%{}", depth + 1),
                &numerals::write(number, style.unwrap_or("decimal")),
            );
        }
        let is_bullet = item.level.child("w:numFmt").get("w:val") == "bullet";
        (!is_bullet || label.chars().nth(1).is_some()).then_some(label)
    }
}
