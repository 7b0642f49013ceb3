//! Bob Jenkins' lookup3 `hashword`, for up to five keys.

use crate::op::math;
use crate::value::Lanes;

/// The keys of the unit cell that holds `p`.
#[inline(always)]
pub(super) fn cell_keys<const D: usize>([x, y, z, _]: Lanes) -> [u32; 3] {
    [
        math::whole_to_int(x.floor()) as u32,
        math::whole_to_int(y.floor()) as u32,
        if D == 2 {
            0
        } else {
            math::whole_to_int(z.floor()) as u32
        },
    ]
}

/// The hash of the first `count` keys, with the initial value 13; the other keys are zero.
#[inline(always)]
pub(super) fn hash(count: usize, keys: [u32; 5]) -> u32 {
    let start = 0xdead_beef + 4 * count as u32 + 13;
    let mut a = start.wrapping_add(keys[0]);
    let mut b = start.wrapping_add(keys[1]);
    let mut c = start.wrapping_add(keys[2]);
    if count > 3 {
        mix(&mut a, b, &mut c, 4);
        mix(&mut b, c, &mut a, 6);
        mix(&mut c, a, &mut b, 8);
        mix(&mut a, b, &mut c, 16);
        mix(&mut b, c, &mut a, 19);
        mix(&mut c, a, &mut b, 4);
        a = a.wrapping_add(keys[3]);
        b = b.wrapping_add(keys[4]);
    }
    c = stir(c, b, 14);
    a = stir(a, c, 11);
    b = stir(b, a, 25);
    c = stir(c, b, 16);
    a = stir(a, c, 4);
    b = stir(b, a, 14);
    stir(c, b, 24)
}

#[inline(always)]
fn mix(word: &mut u32, next: u32, last: &mut u32, rotation: u32) {
    *word = word.wrapping_sub(*last) ^ last.rotate_left(rotation);
    *last = last.wrapping_add(next);
}

#[inline(always)]
fn stir(word: u32, last: u32, rotation: u32) -> u32 {
    (word ^ last).wrapping_sub(last.rotate_left(rotation))
}

/// [`hash`] as a number from 0 to 1.
#[inline(always)]
pub(super) fn random(count: usize, keys: [u32; 5]) -> f32 {
    hash(count, keys) as f32 / u32::MAX as f32
}
