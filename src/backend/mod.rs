//! Back ends: each turns an instruction list into something that runs. None sees a DAG or a file.

pub mod cpu;
pub mod wgsl;

use crate::diagnostic::Error;
use crate::ir::Program;

/// A consumer of instruction lists. A value of the type holds its options.
///
/// ```
/// use matdag::backend::Backend;
/// use matdag::ir::{Program, linearize};
/// use matdag::{Dag, Error, Op, Properties};
///
/// struct OpNames;
///
/// impl Backend for OpNames {
///     type Output = Vec<&'static str>;
///
///     fn generate(&self, program: &Program) -> Result<Self::Output, Error> {
///         Ok(program.instructions().iter().filter_map(|x| x.op()).map(Op::name).collect())
///     }
/// }
///
/// let dag = Dag::build(Properties::default(), |b| b.input(Op::Time).sin())?;
/// assert_eq!(OpNames.generate(&linearize(&dag))?, ["time", "sin"]);
/// # Ok::<(), Error>(())
/// ```
pub trait Backend {
    /// What the back end makes.
    type Output;

    /// Translates a material or a lambda.
    fn generate(&self, program: &Program) -> Result<Self::Output, Error>;
}
