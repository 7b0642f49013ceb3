//! A cost model that is read from a file.

use hashbrown::HashMap;

use super::CostModel;
use crate::diagnostic::{Code, Error};
use crate::formula::{Fault, read_lines};
use crate::limits;
use crate::op::Op;
use crate::source::Source;
use crate::value::{Rate, Type};

/// A [`CostModel`] with a line `op: price` for each op that differs from
/// [`PixelCost`](super::PixelCost). `instruction` is added to each call, and `lanes` is how many
/// lanes the price of a lanewise op covers. Both are 1 unless they are given.
///
/// ```
/// use matdag::dag::{CostModel, CostTable};
/// use matdag::{Op, Rate, Source, Type};
///
/// let table = CostTable::read(&Source::from_text("slow.costs", "sin: 20\ninstruction: 2"))?;
/// assert_eq!(table.cost(Op::Sin, Type::Float3, Rate::Varying), 62);
/// # Ok::<(), matdag::Error>(())
/// ```
#[derive(Clone)]
pub struct CostTable {
    source: Source,
    prices: HashMap<&'static str, u32>,
    instruction: u32,
    lanes: u32,
}

const INSTRUCTION: &str = "instruction";
const LANES: &str = "lanes";

impl CostTable {
    /// Reads a table, or reports each line that is wrong.
    pub fn read(source: &Source) -> Result<CostTable, Error> {
        let ops = Op::FIXED.iter().filter(|op| !op.is_input());
        let others = ["swizzle", "construct", INSTRUCTION, LANES];
        let known = ops.map(|op| op.name()).chain(others);
        let mut prices = HashMap::new();
        read_lines(source, "op: price", |name, text| {
            let key = known.clone().find(|&own| own == name).ok_or_else(|| {
                let message = format!("there is no op `{name}` that has a price");
                Fault::new(name, Code::UnknownOp, message).suggesting(known.clone())
            })?;
            let (least, most) = if key == LANES {
                (1, 4)
            } else {
                (0, limits::PRICE)
            };
            let fits = |x: &f64| x.fract() == 0.0 && (least.into()..=most.into()).contains(x);
            let price = text.parse().ok().filter(fits).ok_or_else(|| {
                let message = format!("`{text}` is not a whole number from {least} to {most}");
                Fault::new(text, Code::InvalidValue, message)
            })?;
            match prices.insert(key, price as u32) {
                Some(_) => Err(Fault::new(
                    name,
                    Code::Duplicate,
                    format!("`{name}` is given twice"),
                )),
                None => Ok(()),
            }
        })?;
        Ok(CostTable {
            source: source.clone(),
            instruction: prices.remove(INSTRUCTION).unwrap_or(1),
            lanes: prices.remove(LANES).unwrap_or(1),
            prices,
        })
    }
}

impl CostModel for CostTable {
    fn cost(&self, op: Op, ty: Type, rate: Rate) -> u32 {
        if !super::cost::is_instruction(op, ty, rate) {
            return 0;
        }
        let price = self.prices.get(op.name()).copied();
        let lanes = if op.is_lanewise() {
            ty.width() as u32
        } else {
            1
        };
        price.unwrap_or(op.cost(Type::Float)) * lanes.div_ceil(self.lanes) + self.instruction
    }

    fn source(&self) -> Option<&Source> {
        Some(&self.source)
    }
}

/// Part of the cook's key, so it shows neither a path nor a hash table's order.
impl std::fmt::Debug for CostTable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("CostTable")
            .field(&self.source.text())
            .finish()
    }
}
