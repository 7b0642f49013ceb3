//! Matrices, held as rows. Vectors are rows too, and multiply from the left.

use smallvec::SmallVec;

use super::compose::{Compose, join};
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::frontend::materialx::{Input, Kind, Matrix, Node, definitions};
use crate::op::Op;
use crate::value::{Type, Value};

definitions! {
    "creatematrix" (node, in1, in2, in3, in4) {
        let size = size(node.kind());
        let inputs = [in1, in2, in3, in4].into_iter().take(size).enumerate();
        let row = |(index, input): (usize, Input<'_, 'b>)| match input.kind() {
            Some(Kind::Vector3) if size == 4 => input.float3(0.0).extend(f32::from(index == 3)),
            _ => input.typed(row_type(size), diagonal_row(size, index, 1.0)),
        };
        inputs.map(row).collect::<Matrix<'b>>()
    }
    "transpose" (node, m "in") { transpose(&read(m, size(node.kind()), 1.0)) }
    "invertmatrix" (node, m "in") { inverse(&read(m, size(node.kind()), 1.0)) }
    "determinant" (node, m "in") { m.matrix().map_or_else(|| node.expr(1.0), |m| cofactors(&m).1) }
    "transformmatrix" (node, v "in": same(0.0), mat) { transform(v, mat, 1.0) }
}

fn size(kind: Kind) -> usize {
    kind.width().max(3)
}

fn row_type(size: usize) -> Type {
    if size == 4 {
        Type::Float4
    } else {
        Type::Float3
    }
}

fn diagonal_row(size: usize, index: usize, diagonal: f32) -> Value {
    let lanes = std::array::from_fn(|lane| if lane == index { diagonal } else { 0.0 });
    Value::from_lanes(row_type(size), lanes)
}

/// A matrix of `size` rows. Its default is zero but for the diagonal.
pub(super) fn read<'b>(input: Input<'_, 'b>, size: usize, diagonal: f32) -> Matrix<'b> {
    match input.matrix() {
        Some(rows) if rows.len() == size => return rows,
        Some(_) => {
            _ = input.fail(
                Code::TypeMismatch,
                format!("a matrix{size}{size} is needed"),
            )
        }
        None => {}
    }
    let row = |index| input.node.expr(diagonal_row(size, index, diagonal));
    (0..size).map(row).collect()
}

/// Applies `op` to each element of `a`, with a scalar or the same element of a matrix.
pub(super) fn elementwise<'b>(
    node: &Node<'b>,
    op: Op,
    a: Input<'_, 'b>,
    b: Input<'_, 'b>,
) -> Matrix<'b> {
    let size = node.kind().width();
    let a = read(a, size, 1.0);
    if b.kind().is_some_and(Kind::is_matrix) {
        let pairs = a.iter().zip(read(b, size, 0.0).to_vec());
        pairs.map(|(a, b)| a.then(op, Some(b))).collect()
    } else {
        let scalar = b.optional(Type::Float);
        a.iter().map(|row| row.then(op, scalar)).collect()
    }
}

fn transpose<'b>(m: &[Expr<'b>]) -> Matrix<'b> {
    let column = |lane| join(&m.iter().map(|row| row.lane(lane)).collect::<Vec<_>>());
    (0..m.len()).map(column).collect()
}

/// The vector of the dot products of `v` with each column.
pub(super) fn dot_each<'b>(v: Expr<'b>, columns: &[Expr<'b>]) -> Expr<'b> {
    let lanes: SmallVec<[_; 4]> = columns.iter().map(|&column| v.dot(column)).collect();
    join(&lanes)
}

pub(super) fn product<'b>(a: &[Expr<'b>], b: &[Expr<'b>]) -> Matrix<'b> {
    let columns = transpose(b);
    a.iter().map(|&row| dot_each(row, &columns)).collect()
}

/// `v` times the input's matrix. If that has one more row, `w` is appended and nothing divided.
pub(super) fn transform<'b>(v: Expr<'b>, input: Input<'_, 'b>, w: f32) -> Expr<'b> {
    let Some(m) = input.matrix() else { return v };
    let width = v.ty().width();
    let v = match m.len().checked_sub(width) {
        Some(0) => v,
        Some(1) => v.extend(w),
        _ => return input.fail(Code::TypeMismatch, "this matrix does not fit the vector"),
    };
    dot_each(v, &transpose(&m)[..width])
}

pub(super) fn inverse<'b>(m: &[Expr<'b>]) -> Matrix<'b> {
    let (cofactors, determinant) = cofactors(m);
    let adjugate = transpose(&cofactors);
    adjugate.iter().map(|&row| row / determinant).collect()
}

/// The matrix of cofactors, and the determinant.
fn cofactors<'b>(m: &[Expr<'b>]) -> (Vec<Expr<'b>>, Expr<'b>) {
    let rows = match *m {
        [a, b, c] => vec![b.cross(c), c.cross(a), a.cross(b)],
        _ => {
            // The six 2 x 2 minors of each pair of rows, as two vectors.
            let [a, b, c, d] = [0, 1, 2, 3].map(|row| m[row].truncate(3));
            let [x, y, z, w] = [0, 1, 2, 3].map(|row| m[row].lane(3));
            let (s, u) = (a.cross(b), a * y - b * x);
            let (t, v) = (c.cross(d), c * w - d * z);
            vec![
                (b.cross(v) + t * y).extend(-b.dot(t)),
                (v.cross(a) - t * x).extend(a.dot(t)),
                (d.cross(u) + s * w).extend(-d.dot(s)),
                (u.cross(c) - s * z).extend(c.dot(s)),
            ]
        }
    };
    let determinant = m[0].dot(rows[0]);
    (rows, determinant)
}
