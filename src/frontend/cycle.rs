//! Showing a cycle of nodes, functions or files.

use std::fmt::Display;

const SHOWN_AT_EACH_END: usize = 8;

/// A cycle as `a -> b -> a`, without the middle of a long one.
pub(super) fn describe_cycle(members: impl IntoIterator<Item = impl Display>) -> String {
    let mut names: Vec<_> = members.into_iter().map(|name| name.to_string()).collect();
    names.extend(names.first().cloned());
    if names.len() > 2 * SHOWN_AT_EACH_END + 1 {
        let middle = SHOWN_AT_EACH_END..names.len() - SHOWN_AT_EACH_END;
        names.splice(middle, ["...".to_owned()]);
    }
    names.join(" -> ")
}
