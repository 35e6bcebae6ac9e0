//! Custom properties and `var()`.

use foldhash::HashMap;

use super::value::Value;

/// Variables that each repeat another grow exponentially, so browsers too give up at some size.
const MOST_VALUES: usize = 500;
const DEEPEST: usize = 200;

/// The custom properties in force for an element. `None` has none.
pub type ScopeId = Option<usize>;

#[derive(Default)]
pub struct Variables {
    scopes: Vec<Scope>,
}

struct Scope {
    outer: ScopeId,
    /// `None` is an invalid value, which still hides the outer one.
    values: HashMap<String, Option<Vec<Value>>>,
}

/// Declarations of the newest scope that have not been resolved yet.
type Pending<'a> = HashMap<&'a str, &'a [Value]>;

impl Variables {
    /// A scope inside `outer` with these declarations, of which later ones win.
    pub fn declare(&mut self, outer: ScopeId, declared: &[(&str, &[Value])]) -> ScopeId {
        if declared.is_empty() {
            return outer;
        }
        let scope = Some(self.scopes.len());
        self.scopes.push(Scope { outer, values: HashMap::default() });
        let mut pending: Pending<'_> = declared.iter().copied().collect();
        pending
            .retain(|_, value| !matches!(value, [word] if word.is("inherit") || word.is("unset")));
        for (name, _) in declared {
            self.resolve(name, scope, &mut pending, 0);
        }
        scope
    }

    /// The values with each `var()` filled in, or `None` if one cannot be.
    pub fn substitute(&mut self, values: &[Value], scope: ScopeId) -> Option<Vec<Value>> {
        self.fill(values, scope, &mut Pending::default(), 0)
    }

    fn resolve(&mut self, name: &str, scope: ScopeId, pending: &mut Pending<'_>, depth: usize) {
        let Some(declared) = pending.remove(name) else { return };
        // Invalid while it is being resolved, which is what a cycle makes it.
        self.set(name, None);
        if !matches!(declared, [word] if word.is("initial")) {
            let value = self.fill(declared, scope, pending, depth + 1);
            self.set(name, value);
        }
    }

    fn set(&mut self, name: &str, value: Option<Vec<Value>>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.values.insert(name.into(), value);
        }
    }

    fn get(&self, name: &str, scope: ScopeId) -> Option<&[Value]> {
        let innermost = self.scopes.get(scope?);
        std::iter::successors(innermost, |scope| self.scopes.get(scope.outer?))
            .find_map(|scope| scope.values.get(name))?
            .as_deref()
    }

    fn fill(
        &mut self,
        values: &[Value],
        scope: ScopeId,
        pending: &mut Pending<'_>,
        depth: usize,
    ) -> Option<Vec<Value>> {
        if depth > DEEPEST {
            return None;
        }
        let (mut filled, mut weight) = (Vec::new(), 0);
        for value in values {
            let part = match value.function() {
                Some(("var" | "env", [Value::Word(name), rest @ ..])) => {
                    self.resolve(name, scope, pending, depth);
                    match self.get(name, scope) {
                        Some(value) => value.to_vec(),
                        None => self.fill(rest.get(1..)?, scope, pending, depth + 1)?,
                    }
                }
                Some((name, inner)) => {
                    vec![Value::Function(name.into(), self.fill(inner, scope, pending, depth + 1)?)]
                }
                None => vec![value.clone()],
            };
            weight += part.iter().map(Value::weight).sum::<usize>();
            if weight > MOST_VALUES {
                return None;
            }
            filled.extend(part);
        }
        Some(filled)
    }
}
