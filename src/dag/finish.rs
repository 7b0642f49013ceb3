//! The finishing rebuild, for rewrites that need use counts.

use super::Dag;

pub(super) fn improve(dag: Dag) -> Dag {
    dag
}
