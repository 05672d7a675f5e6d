//! Key paths. An object stands for each, and its components are kept beside the heap.

use super::{Entry, Machine};
use crate::exact::memory::Storage;
use crate::exact::stop::{Result, trap, undefined};
use crate::exact::types::{HEADER, Ty};

#[derive(Clone, Copy)]
pub(in crate::exact) struct Component<'a> {
    pub step: Step<'a>,
    /// The type that it leads to.
    pub ty: Ty,
    /// The box with the arguments of a subscript.
    pub indices: Option<u64>,
}

#[derive(Clone, Copy)]
pub(in crate::exact) enum Step<'a> {
    /// A field of a struct or a tuple, at this offset.
    Inline(u32),
    /// A field of an object, at this offset.
    Object(u32),
    Computed(&'a Accessors<'a>),
    Chain,
    Force,
    Wrap,
}

pub(in crate::exact) struct Accessors<'a> {
    /// What makes two components the same property.
    pub identity: &'a str,
    pub getter: &'a str,
    pub setter: Option<&'a str>,
    /// Whether the setter changes its base, and not an object behind it.
    pub mutates: bool,
    /// Compares the arguments of two subscripts.
    pub equals: Option<&'a str>,
    pub types: &'a [Ty],
}

impl<'a> Machine<'a> {
    /// The key path takes over the counts of the components' boxes.
    pub fn new_key_path(&mut self, class: Ty, components: Vec<Component<'a>>) -> Result<u64> {
        let boxes: Vec<u8> =
            components.iter().filter_map(|it| it.indices).flat_map(u64::to_le_bytes).collect();
        let path =
            self.allocate(u64::from(HEADER) + boxes.len() as u64, Storage::KeyPath, class)?;
        // Only the search for leaks reads these.
        self.memory.write(path + u64::from(HEADER), &boxes)?;
        self.key_paths.insert(path, components);
        Ok(path)
    }

    pub fn components(&mut self, path: u64) -> Result<Vec<Component<'a>>> {
        self.memory.at(path)?;
        self.key_paths
            .get(&path)
            .cloned()
            .map_or_else(|| undefined("what is no key path is used as one"), Ok)
    }

    fn access(
        &mut self,
        symbol: &'a str,
        types: &[Ty],
        arguments: [u64; 2],
        indices: Option<u64>,
    ) -> Result {
        let entry = self.entry(symbol, types)?;
        let all = [arguments[0], arguments[1], indices.unwrap_or(0) + u64::from(HEADER)];
        let count = if let Entry::Body { size: 16, .. } = entry { 2 } else { 3 };
        self.run(entry, &all[..count]).map(|_| ())
    }

    /// Where `component` leads from `base`. A value that had to be made is added to `temporaries`.
    fn follow(
        &mut self,
        (base, base_type): (u64, Ty),
        component: &Component<'a>,
        temporaries: &mut Vec<(u64, Ty)>,
    ) -> Result<Option<u64>> {
        Ok(Some(match component.step {
            Step::Inline(offset) => base + u64::from(offset),
            Step::Object(offset) => self.memory.word(base)? + u64::from(offset),
            Step::Chain | Step::Force if self.is_some(base_type, base)? => base,
            Step::Chain => return Ok(None),
            Step::Force => return trap("unwrapped nil optional"),
            Step::Computed(accessors) => {
                let value = temporaries.push_mut((self.scratch(component.ty)?, component.ty)).0;
                self.access(accessors.getter, accessors.types, [value, base], component.indices)
                    .map(|()| value)?
            }
            Step::Wrap => {
                let value = temporaries.push_mut((self.scratch(component.ty)?, component.ty)).0;
                let layout = self.types.layout(base_type)?;
                self.copy_value(base, value, layout)?;
                self.wrap(component.ty, value, true).map(|()| value)?
            }
        }))
    }

    /// Initializes `result` with what `path` leads to from `root`.
    pub fn read_key_path(&mut self, path: u64, root: (u64, Ty), result: (u64, Ty)) -> Result {
        let (mut place, mut temporaries) = (Some(root), Vec::new());
        for component in self.components(path)? {
            let Some(base) = place else { break };
            place = self
                .follow(base, &component, &mut temporaries)?
                .map(|address| (address, component.ty));
        }
        match place {
            Some((value, _)) => {
                self.types.layout(result.1).and_then(|it| self.copy_value(value, result.0, it))?
            }
            None => self.wrap(result.1, result.0, false)?,
        }
        temporaries.into_iter().rev().try_for_each(|(address, ty)| self.discard(address, ty))
    }

    /// Moves the value at `value` to where `path` leads from `root`.
    pub fn write_key_path(&mut self, path: u64, root: (u64, Ty), value: (u64, Ty)) -> Result {
        let components = self.components(path)?;
        let (mut place, mut temporaries, mut write_backs) = (root, Vec::new(), Vec::new());
        let layout = self.types.layout(value.1)?;
        let mut is_moved = false;
        for (index, component) in components.iter().enumerate() {
            // Behind a reference, what was read on the way stays as it is.
            if matches!(
                component.step,
                Step::Object(_) | Step::Computed(Accessors { mutates: false, .. })
            ) {
                write_backs.clear();
            }
            let next = match component.step {
                Step::Computed(_) if index + 1 == components.len() => {
                    let last = temporaries.push_mut((self.scratch(value.1)?, value.1)).0;
                    is_moved = true;
                    self.move_value(value.0, last, layout).map(|()| Some(last))?
                }
                _ => self.follow(place, component, &mut temporaries)?,
            };
            let Some(next) = next else {
                return undefined("a key path with an optional chain is written");
            };
            if let Step::Computed(&Accessors { setter: Some(setter), types, .. }) = component.step {
                write_backs.push((setter, types, [next, place.0], component.indices));
            }
            place = (next, component.ty);
        }
        if !is_moved {
            self.nested(0, |machine| {
                machine.assign(value.0, place.0, layout, true).and_then(|()| machine.clean_up())
            })?;
        }
        for (setter, types, arguments, indices) in write_backs.into_iter().rev() {
            self.access(setter, types, arguments, indices)?;
        }
        temporaries.into_iter().rev().try_for_each(|(address, ty)| self.discard(address, ty))
    }

    pub fn key_paths_are_equal(&mut self, a: u64, b: u64) -> Result<bool> {
        let (first, second) = (self.components(a)?, self.components(b)?);
        let mut are_equal = self.class_of(a)? == self.class_of(b)? && first.len() == second.len();
        for (a, b) in first.iter().zip(&second) {
            are_equal = are_equal
                && a.ty == b.ty
                && match (a.step, b.step) {
                    (Step::Inline(a), Step::Inline(b)) | (Step::Object(a), Step::Object(b)) => {
                        a == b
                    }
                    (Step::Computed(x), Step::Computed(y)) if x.identity == y.identity => {
                        match (x.equals, a.indices, b.indices) {
                            (Some(equals), Some(a), Some(b)) => {
                                let entry = self.entry(equals, x.types)?;
                                self.run(entry, &[a, b].map(|it| it + u64::from(HEADER)))? & 1 == 1
                            }
                            _ => true,
                        }
                    }
                    (Step::Chain, Step::Chain)
                    | (Step::Force, Step::Force)
                    | (Step::Wrap, Step::Wrap) => true,
                    _ => false,
                };
        }
        Ok(are_equal)
    }
}
