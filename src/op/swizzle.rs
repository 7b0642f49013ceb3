use std::fmt;

/// One to four lanes picked from a value, such as `zyx` or `xxx`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Swizzle {
    /// Two bits a lane, the first lane lowest.
    packed: u8,
    width: u8,
}

impl Swizzle {
    /// Picks these lanes; `None` unless there are one to four, each below four.
    pub fn new(lanes: impl IntoIterator<Item = usize>) -> Option<Swizzle> {
        let mut swizzle = Swizzle {
            packed: 0,
            width: 0,
        };
        for lane in lanes {
            if lane > 3 || swizzle.width == 4 {
                return None;
            }
            swizzle.packed |= (lane as u8) << (2 * swizzle.width);
            swizzle.width += 1;
        }
        (swizzle.width > 0).then_some(swizzle)
    }

    /// Reads letters from `xyzw` or `rgba`.
    pub fn parse(letters: &str) -> Option<Swizzle> {
        Swizzle::new(letters.bytes().map(|letter| match letter {
            b'x' | b'r' => 0,
            b'y' | b'g' => 1,
            b'z' | b'b' => 2,
            b'w' | b'a' => 3,
            _ => usize::MAX,
        }))
    }

    /// The number of lanes picked.
    pub const fn width(self) -> usize {
        self.width as usize
    }

    /// The lanes picked, in order.
    pub fn lanes(self) -> impl ExactSizeIterator<Item = usize> + Clone {
        (0..self.width).map(move |at| usize::from(self.packed >> (2 * at) & 3))
    }

    pub(crate) fn letters(self) -> impl Iterator<Item = char> {
        self.lanes().map(|lane| ['x', 'y', 'z', 'w'][lane])
    }

    pub(crate) const fn bits(self) -> u16 {
        u16::from_le_bytes([self.packed, self.width])
    }
}

impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letters()
            .try_for_each(|letter| fmt::Write::write_char(f, letter))
    }
}

impl fmt::Debug for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
