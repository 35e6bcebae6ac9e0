//! Which optional content a viewer shows when the file opens.

use foldhash::HashSet;
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Name, Object, ObjectIdentifier, Stream};
use hayro_interpret::hayro_syntax::page::Resources;

const DEEPEST_EXPRESSION: u32 = 8;

#[derive(Default)]
pub struct Layers {
    exist: bool,
    off: HashSet<ObjectIdentifier>,
}

impl Layers {
    pub fn of(catalog: &Dict<'_>) -> Self {
        let properties = catalog.get::<Dict<'_>>("OCProperties").unwrap_or_default();
        let opening = properties.get::<Dict<'_>>("D").unwrap_or_default();
        let listed = |dict: &Dict<'_>, key| -> HashSet<_> {
            layers_under(dict, key).iter().filter_map(Dict::obj_id).collect()
        };
        let (on, mut off) = (listed(&opening, "ON"), listed(&opening, "OFF"));
        let starts_off = is_named(&opening, "BaseState", "OFF");
        for layer in layers_under(&properties, "OCGs") {
            let view = layer.get::<Dict<'_>>("Usage").and_then(|usage| usage.get("View"));
            let only_for_print = view.is_some_and(|view| is_named(&view, "ViewState", "OFF"));
            off.extend(
                layer.obj_id().filter(|id| only_for_print || starts_off && !on.contains(id)),
            );
        }
        Self { exist: !properties.is_empty(), off }
    }

    /// Whether content shows that belongs to this layer, or to this rule over layers.
    pub fn shows(&self, layer: &Dict<'_>) -> bool {
        if let Some(expression) = layer.get::<Array<'_>>("VE") {
            return self.holds(&expression, 0);
        }
        if !is_named(layer, "Type", "OCMD") {
            return self.is_on(layer);
        }
        let states: Vec<_> = layers_under(layer, "OCGs").iter().map(|of| self.is_on(of)).collect();
        states.is_empty()
            || match layer.get::<Name<'_>>("P").as_deref() {
                Some(b"AllOn") => !states.contains(&false),
                Some(b"AnyOff") => states.contains(&false),
                Some(b"AllOff") => !states.contains(&true),
                _ => states.contains(&true),
            }
    }

    /// A blank file that has these layers off. hayro skips a layer that is off without a
    /// word, and takes the states from whichever file it is handed.
    pub fn switchboard(&self) -> Option<Pdf> {
        let references =
            self.off.iter().map(|id| format!("{} {} R ", id.obj_number, id.gen_number));
        let file = format!(
            "%PDF-1.7\n1 0 obj<</Type/Catalog/Pages 2 0 R/OCProperties<</D<</OFF[{}]>>>>>>endobj\n\
             2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
             3 0 obj<</Type/Page/Parent 2 0 R>>endobj\ntrailer<</Root 1 0 R>>",
            references.collect::<String>()
        );
        Pdf::new(file.into_bytes()).ok()
    }

    /// The forms under `resources` that a rule over layers hides. hayro knows no such rule, and
    /// draws them.
    pub fn ruled_out_forms<'a>(&self, resources: &Resources<'a>) -> Vec<Stream<'a>> {
        let (mut forms, mut met) = (Vec::new(), HashSet::default());
        let mut lists = if self.exist { vec![resources.x_objects.clone()] } else { Vec::new() };
        while let Some(list) = lists.pop() {
            let listed = list.keys().filter_map(|name| list.get::<Stream<'a>>(name));
            for form in listed.filter(|form| met.insert(form.obj_id())) {
                let inner = form.dict().get::<Dict<'a>>("Resources");
                lists.extend(inner.and_then(|inner| inner.get::<Dict<'a>>("XObject")));
                let rule = form.dict().get::<Dict<'_>>("OC").filter(|rule| rule.contains_key("VE"));
                if is_named(form.dict(), "Subtype", "Form")
                    && rule.is_some_and(|rule| !self.shows(&rule))
                {
                    forms.push(form);
                }
            }
        }
        forms
    }

    pub fn any_off(&self) -> bool {
        !self.off.is_empty()
    }

    fn is_on(&self, layer: &Dict<'_>) -> bool {
        layer.obj_id().is_none_or(|id| !self.off.contains(&id))
    }

    fn holds(&self, expression: &Array<'_>, depth: u32) -> bool {
        let mut parts = expression.iter::<Object<'_>>();
        let operator = parts.next().and_then(Object::into_name);
        let mut operands = parts.map(|part| match part {
            Object::Array(inner) => depth < DEEPEST_EXPRESSION && self.holds(&inner, depth + 1),
            Object::Dict(layer) => self.is_on(&layer),
            _ => true,
        });
        match operator.as_deref() {
            Some(b"Not") => !operands.any(|on| on),
            Some(b"Or") => operands.any(|on| on),
            _ => operands.all(|on| on),
        }
    }
}

fn layers_under<'a>(dict: &Dict<'a>, key: &str) -> Vec<Dict<'a>> {
    match dict.get::<Object<'a>>(key) {
        Some(Object::Array(layers)) => layers.filter_iter().collect(),
        Some(Object::Dict(layer)) => vec![layer],
        _ => Vec::new(),
    }
}

fn is_named(dict: &Dict<'_>, key: &str, name: &str) -> bool {
    dict.get::<Name<'_>>(key).is_some_and(|found| *found == *name.as_bytes())
}
