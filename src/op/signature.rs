//! Typechecking a call against its op's signature.

use smallvec::SmallVec;

use super::{Op, PACKED};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::value::Type;

/// What an argument or a result may be. `Wide`, `Either` and `Same` share one type in a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Accepts {
    /// The shared float type, or a scalar that broadcasts to it.
    Wide,
    /// `Wide`, or a boolean if all such arguments are.
    Either,
    /// As an argument, exactly the shared type, which is a vector. As a result, the shared type.
    Same,
    /// An integer or a boolean.
    Discrete,
    Bool,
    Float,
    Float2,
    Float3,
    Float4,
    Texture2d,
    Texture2dArray,
    Texture3d,
    TextureCube,
    Sampler,
    Bsdf,
    Edf,
    Vdf,
    /// Any closure, but of one type throughout the call.
    Closure,
}

impl Accepts {
    pub(crate) const fn exact(self) -> Option<Type> {
        match self {
            Accepts::Bool => Some(Type::Bool),
            Accepts::Float => Some(Type::Float),
            Accepts::Float2 => Some(Type::Float2),
            Accepts::Float3 => Some(Type::Float3),
            Accepts::Float4 => Some(Type::Float4),
            Accepts::Texture2d => Some(Type::Texture2d),
            Accepts::Texture2dArray => Some(Type::Texture2dArray),
            Accepts::Texture3d => Some(Type::Texture3d),
            Accepts::TextureCube => Some(Type::TextureCube),
            Accepts::Sampler => Some(Type::Sampler),
            Accepts::Bsdf => Some(Type::Bsdf),
            Accepts::Edf => Some(Type::Edf),
            Accepts::Vdf => Some(Type::Vdf),
            Accepts::Wide
            | Accepts::Either
            | Accepts::Same
            | Accepts::Discrete
            | Accepts::Closure => None,
        }
    }
}

/// A call whose arguments do not fit its op.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.fault.describe(self.op))]
pub struct TypeError {
    op: Op,
    fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Fault {
    Count(usize),
    Argument {
        index: usize,
        wanted: &'static str,
        found: Type,
    },
    Width(usize),
}

impl TypeError {
    /// The op that was called.
    pub fn op(&self) -> Op {
        self.op
    }

    /// The index of the argument at fault, if it is a single one.
    pub fn argument(&self) -> Option<usize> {
        match self.fault {
            Fault::Argument { index, .. } => Some(index),
            Fault::Count(_) | Fault::Width(_) => None,
        }
    }
}

impl Fault {
    fn describe(&self, op: Op) -> String {
        match *self {
            Fault::Count(count) => format!("`{op}` cannot take {count} arguments"),
            Fault::Width(width) => format!("`{op}` makes a vector of 2 to 4 lanes, not {width}"),
            Fault::Argument {
                index,
                wanted,
                found,
            } => {
                let name = op.argument_name(index).unwrap_or_default();
                format!("`{name}` of `{op}` must be {wanted}, not {found}")
            }
        }
    }
}

const ANY_FLOAT: &str = "a float or a vector";

impl Op {
    /// The type of a call with arguments of these types.
    pub fn typecheck(self, arguments: &[Type]) -> Result<Type, TypeError> {
        self.typecheck_by(arguments, |&ty| ty)
    }

    /// The type in which the op takes an argument of type `found` at `position`, beside others of
    /// which the widest has so many lanes. An integer is converted, and a scalar is widened.
    pub(crate) fn converted(self, position: usize, found: Type, widest: usize) -> Type {
        let wanted = match self.declaration().arguments.get(position) {
            Some((_, Accepts::Same)) => Type::floats(widest),
            Some((_, Accepts::Discrete)) => return found,
            Some((_, accepts)) => accepts.exact(),
            None => None,
        };
        match (found, wanted) {
            (Type::Int | Type::Float, Some(ty)) if ty.is_float() => ty,
            (Type::Int, None) => Type::Float,
            _ => found,
        }
    }

    /// [`Op::typecheck`] for anything that has a type.
    #[inline]
    pub(crate) fn typecheck_by<T>(
        self,
        arguments: &[T],
        type_of: impl Fn(&T) -> Type + Clone,
    ) -> Result<Type, TypeError> {
        let arguments = arguments.iter().map(type_of);
        let checked = match self {
            Op::Swizzle(_) | Op::Construct | Op::Surface(_) | Op::UnlitSurface | Op::Tuple => {
                self.check_structural(arguments)
            }
            Op::Material(_)
            | Op::PerVertex
            | Op::Extern(_)
            | Op::Pack
            | Op::Repeat(_)
            | Op::LoopState(_)
            | Op::LoopIndex(_)
            | Op::LoopResult(_) => self.check_staged(&arguments.collect::<SmallVec<[Type; 12]>>()),
            _ => self.check_declared(arguments),
        };
        checked.map_err(|fault| TypeError { op: self, fault })
    }

    #[inline]
    fn check_declared(self, arguments: impl ExactSizeIterator<Item = Type>) -> Result<Type, Fault> {
        let declaration = self.declaration();
        if arguments.len() != declaration.arguments.len() {
            return Err(Fault::Count(arguments.len()));
        }
        let mut shared = None;
        for (index, (&(_, accepts), found)) in
            declaration.arguments.iter().zip(arguments).enumerate()
        {
            let mismatch = |wanted| Fault::Argument {
                index,
                wanted,
                found,
            };
            match accepts {
                Accepts::Discrete if matches!(found, Type::Int | Type::Bool) => {}
                Accepts::Discrete => return Err(mismatch("int or bool")),
                Accepts::Closure if !found.is_closure() => return Err(mismatch("a closure")),
                Accepts::Closure => match *shared.get_or_insert(found) {
                    ty if ty != found => return Err(mismatch(ty.name())),
                    _ => {}
                },
                Accepts::Same if found.width() < 2 => return Err(mismatch("a vector")),
                Accepts::Wide | Accepts::Either | Accepts::Same => {
                    if !(found.is_float() || accepts == Accepts::Either && found == Type::Bool) {
                        return Err(mismatch(ANY_FLOAT));
                    }
                    shared = Some(match shared {
                        None => found,
                        Some(ty) if ty == found => ty,
                        Some(Type::Float) if found.is_float() => found,
                        Some(ty) if ty.is_float() && found == Type::Float => ty,
                        Some(ty) => return Err(mismatch(ty.name())),
                    });
                }
                _ => match accepts.exact() {
                    Some(ty) if ty != found => return Err(mismatch(ty.name())),
                    _ => {}
                },
            }
        }
        Ok(declaration.result.exact().or(shared).unwrap_or(Type::Float))
    }

    /// The ops of the root, the vertex stage, externs and loops. `calls.rs` checks the rest.
    fn check_staged(self, arguments: &[Type]) -> Result<Type, Fault> {
        let must = |index: usize, wanted, fits: bool| {
            let found = arguments[index];
            fits.then_some(()).ok_or(Fault::Argument {
                index,
                wanted,
                found,
            })
        };
        let exactly = |types: &mut dyn Iterator<Item = Type>| {
            (types.enumerate())
                .try_for_each(|(index, ty)| must(index, ty.name(), arguments[index] == ty))
        };
        let values = |mut indices: std::ops::Range<usize>| {
            indices.try_for_each(|index| must(index, "a value", arguments[index].width() > 0))
        };
        match (self, arguments) {
            (Op::Material(ports), _) if arguments.len() > ports.count() => {
                exactly(&mut std::iter::once(Type::Surface).chain(ports.iter().map(|x| x.ty())))?;
                values(1 + ports.count()..arguments.len()).map(|()| Type::Surface)
            }
            (Op::PerVertex, &[ty]) => must(0, ANY_FLOAT, ty.is_float()).map(|()| ty),
            (Op::Extern(_), &[ty, Type::Tuple]) => values(0..1).map(|()| ty),
            (
                Op::Pack,
                [_, _, _, _, Type::Tuple] | [] | [_] | [_, _] | [_, _, _] | [_, _, _, _],
            ) => values(0..arguments.len().min(PACKED)).map(|()| Type::Tuple),
            (Op::Repeat(_), [_, _, _]) => {
                exactly(&mut [Type::Tuple, Type::Bool, Type::Tuple].into_iter())
                    .map(|()| Type::Tuple)
            }
            (Op::LoopState(value), []) | (Op::LoopResult(value), [Type::Tuple]) => Ok(value.ty),
            (Op::LoopIndex(_), []) => Ok(Type::Int),
            _ => Err(Fault::Count(arguments.len())),
        }
    }

    fn check_structural(
        self,
        arguments: impl ExactSizeIterator<Item = Type> + Clone,
    ) -> Result<Type, Fault> {
        let each = |wanted, fits: fn(Type) -> bool| {
            let misfit = arguments.clone().enumerate().find(|&(_, ty)| !fits(ty));
            misfit.map_or(Ok(()), |(index, found)| {
                Err(Fault::Argument {
                    index,
                    wanted,
                    found,
                })
            })
        };
        match (self, arguments.clone().next()) {
            (Op::Swizzle(swizzle), Some(found)) if arguments.len() == 1 => {
                each(ANY_FLOAT, Type::is_float)?;
                let last = swizzle.lanes().max().unwrap_or(0);
                if last >= found.width() {
                    let wanted = [ANY_FLOAT, "a vector", "float3 or float4", "float4"][last];
                    return Err(Fault::Argument {
                        index: 0,
                        wanted,
                        found,
                    });
                }
                Type::floats(swizzle.width()).ok_or(Fault::Width(swizzle.width()))
            }
            (Op::Construct, _) if arguments.len() <= 4 => {
                each(ANY_FLOAT, Type::is_float)?;
                let width = arguments.map(Type::width).sum();
                Type::floats(width)
                    .filter(|_| width > 1)
                    .ok_or(Fault::Width(width))
            }
            (Op::Tuple, _) => each("a value", |ty| ty.width() > 0).map(|()| Type::Tuple),
            (Op::Surface(_) | Op::UnlitSurface, _) if self.outputs().count() == arguments.len() => {
                for (index, (output, found)) in self.outputs().zip(arguments).enumerate() {
                    if output.ty() != found {
                        return Err(Fault::Argument {
                            index,
                            wanted: output.ty().name(),
                            found,
                        });
                    }
                }
                Ok(Type::Surface)
            }
            _ => Err(Fault::Count(arguments.len())),
        }
    }
}

impl From<TypeError> for Diagnostic {
    fn from(error: TypeError) -> Diagnostic {
        let diagnostic = Diagnostic::error(Code::TypeMismatch, error.to_string());
        match error
            .argument()
            .and_then(|index| error.op().argument_name(index))
        {
            Some(input) => diagnostic.on_input(input),
            None => diagnostic,
        }
    }
}

impl From<TypeError> for Error {
    fn from(error: TypeError) -> Error {
        Diagnostic::from(error).into()
    }
}
