//! Checks a crate file (`.usdc`) before `openusd` reads it.
//!
//! That allocates whatever a count says, and follows whatever an offset says. Running out of memory
//! or stack cannot be caught, so here each count must fit the file and each walk must end. No
//! value is decoded.

use super::arcs;
use super::layers::Contents;
use super::text::{has_stray_brace, is_deep_expression};
use crate::limits;

pub(super) const MAGIC: &[u8] = b"PXR-USDC";

/// The most that LZ4 expands its input.
const EXPANSION: usize = 255;

/// Fails with the reason.
pub(super) fn check(bytes: &[u8]) -> Result<Contents, String> {
    let Some(&[major, minor]) = bytes.get(8..10) else {
        return Err("it ends inside its header".into());
    };
    if major != 0 || !(4..=12).contains(&minor) {
        return Err(format!(
            "it has version {major}.{minor}; 0.4 to 0.12 are read"
        ));
    }
    let file = Reader {
        bytes,
        at: 0,
        minor,
    };
    let faulty = |part: &str| format!("its {part} is cut short, damaged or past the limits");
    let sections = file.sections().ok_or_else(|| faulty("table of contents"))?;
    let section = |name: &str| {
        let is_named = |own: &[u8]| own.split(|&x| x == 0).next() == Some(name.as_bytes());
        let found = sections.iter().find(|(own, _)| is_named(own));
        found.map(|&(_, start)| file.at(start))
    };
    let read = |name: &str, read: &dyn Fn(Reader<'_>) -> Option<()>| {
        (section(name).and_then(read)).ok_or_else(|| faulty(&format!("section {name}")))
    };
    let tokens = section("TOKENS").and_then(Reader::tokens);
    let tokens = tokens.ok_or_else(|| faulty("section TOKENS"))?;
    let tokens = Vec::from_iter(tokens.split(|&x| x == 0));
    read("STRINGS", &|mut x| x.list(4))?;
    read("FIELDS", &|x| x.fields())?;
    read("FIELDSETS", &|x| x.columns(1))?;
    read("PATHS", &|x| x.paths(&tokens))?;
    read("SPECS", &|x| x.columns(3))?;
    let has = |word: &str| tokens.contains(&word.as_bytes());
    Ok(Contents {
        may_have_many_arcs: arcs::FIELDS.into_iter().any(has),
        has_variables: has(Contents::VARIABLES),
    })
}

#[derive(Clone, Copy)]
struct Reader<'f> {
    bytes: &'f [u8],
    at: usize,
    /// The format's minor version.
    minor: u8,
}

impl<'f> Reader<'f> {
    fn at(self, at: usize) -> Reader<'f> {
        Reader { at, ..self }
    }

    fn take(&mut self, length: usize) -> Option<&'f [u8]> {
        let taken = self.bytes.get(self.at..)?.get(..length)?;
        self.at += length;
        Some(taken)
    }

    fn word(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(*self.take(8)?.first_chunk()?))
    }

    fn count(&mut self) -> Option<usize> {
        self.word()?.try_into().ok()
    }

    fn short_count(&mut self) -> Option<usize> {
        Some(u32::from_le_bytes(*self.take(4)?.first_chunk()?) as usize)
    }

    fn skip(&mut self, count: usize, size: usize) -> Option<()> {
        self.take(count.checked_mul(size)?).map(drop)
    }

    /// Skips a count and that many items of `size` bytes.
    fn list(&mut self, size: usize) -> Option<()> {
        let count = self.count()?;
        self.skip(count, size)
    }

    /// The LZ4 block that is to give at least `least` bytes.
    fn block(&mut self, least: usize) -> Option<&'f [u8]> {
        let length = self.count()?;
        let [0, block @ ..] = self.take(length)? else {
            return None;
        };
        (least <= length.saturating_mul(EXPANSION)).then_some(block)
    }

    fn unpacked(&mut self, length: usize) -> Option<Vec<u8>> {
        let block = self
            .block(length)
            .filter(|_| length as u64 <= limits::FILE_BYTES)?;
        lz4_flex::decompress(block, length).ok()
    }

    /// The block of `count` integers, each of which takes two bits at the least.
    fn packed_integers(&mut self, count: usize) -> Option<&'f [u8]> {
        self.block(count / 4).filter(|_| count <= limits::USD_ARRAY)
    }

    /// Integers are differences: the commonest, then two bits for each that give its width.
    fn integers(&mut self, count: usize) -> Option<Vec<i32>> {
        let bytes = lz4_flex::decompress(self.packed_integers(count)?, 5 * count + 8).ok()?;
        let (common, rest) = bytes.split_first_chunk()?;
        let (codes, mut rest) = rest.split_at_checked(count.div_ceil(4))?;
        let mut last = 0i32;
        let next = |at: usize| {
            let width = [0, 1, 2, 4][usize::from(codes[at / 4] >> (at % 4 * 2) & 3)];
            last = last.wrapping_add(match *rest.split_off(..width)? {
                [a] => i32::from(a as i8),
                [a, b] => i32::from(i16::from_le_bytes([a, b])),
                [a, b, c, d] => i32::from_le_bytes([a, b, c, d]),
                _ => i32::from_le_bytes(*common),
            });
            Some(last)
        };
        (0..count).map(next).collect()
    }

    fn rows(&mut self) -> Option<usize> {
        self.count().filter(|&count| count <= limits::ELEMENTS)
    }

    fn sections(self) -> Option<Vec<(&'f [u8], usize)>> {
        let mut table = self.at(self.at(16).count()?);
        let count = table.count().filter(|&count| count < 64)?;
        let section = |_| {
            let (name, start, _length) = (table.take(16)?, table.count()?, table.word()?);
            Some((name, start))
        };
        (0..count).map(section).collect()
    }

    /// The tokens, each followed by a zero.
    fn tokens(mut self) -> Option<Vec<u8>> {
        let (count, length) = (self.rows()?, self.count()?);
        let text = self.unpacked(length)?;
        let tokens = || text.split(|&x| x == 0);
        (tokens().count() == count + 1 && !tokens().any(is_deep_expression)).then_some(text)
    }

    fn columns(mut self, columns: usize) -> Option<()> {
        let rows = self.rows()?;
        (0..columns).try_for_each(|_| self.packed_integers(rows).map(drop))
    }

    /// The paths are a tree, each element with the distance to its sibling.
    fn paths(mut self, names: &[&[u8]]) -> Option<()> {
        let (slots, count) = (self.rows()?, self.rows()?);
        self.packed_integers(count)
            .filter(|_| slots <= 2 * count + 2)?;
        let (tokens, jumps) = (self.integers(count)?, self.integers(count)?);
        let (mut pending, mut visits, mut bytes) = (vec![(0, 0)], 0, 0);
        while let Some((at, parent_length)) = pending.pop() {
            let token = *tokens.get::<usize>(at)?;
            let name = names.get(token.unsigned_abs() as usize)?;
            let length = parent_length + name.len() + 1;
            (visits, bytes) = (visits + 1, bytes + length as u64);
            if visits > count || bytes > limits::BINARY_FILE_BYTES || has_stray_brace(name) {
                return None;
            }
            match jumps[at] {
                0 => pending.push((at + 1, parent_length)),
                -1 => pending.push((at + 1, length)),
                jump @ 1.. => {
                    pending.extend([(at + jump as usize, parent_length), (at + 1, length)])
                }
                _ => {}
            }
        }
        Some(())
    }

    fn fields(mut self) -> Option<()> {
        let count = self.rows()?;
        self.packed_integers(count)?;
        let words = self.unpacked(8 * count)?;
        let mut values = Values {
            pending: Vec::new(),
            left: limits::USD_ARRAY,
        };
        for word in words.as_chunks().0 {
            values.add(u64::from_le_bytes(*word), 0)?;
            while let Some((word, depth)) = values.pending.pop() {
                self.value(word, depth + 1, &mut values)?;
            }
        }
        Some(())
    }

    /// A value is a word: three flags, the number of its type, and itself or its offset.
    fn value(self, word: u64, depth: usize, inner: &mut Values) -> Option<()> {
        let [is_array, is_inline, is_packed] = [63, 62, 61].map(|bit| word >> bit & 1 == 1);
        let (kind, offset) = ((word >> 48) as u8, word & ((1 << 48) - 1));
        let mut data = self.at(offset.try_into().ok()?);
        match kind {
            ty::DOUBLE_VECTOR => data.array(ty::DOUBLE, is_packed),
            ty::TIME_CODE if is_array => data.array(ty::DOUBLE, is_packed),
            ty::PATH_EXPRESSION if is_array => data.array(ty::STRING, false),
            ..ty::DICTIONARY if is_array => data.array(kind, is_packed),
            ty::DICTIONARY if !is_inline => data.dictionary(depth, inner),
            ty::TIME_SAMPLES => {
                inner.add(data.jump()?.word()?, depth)?;
                (0..data.jump()?.count()?).try_for_each(|_| inner.add(data.word()?, depth))
            }
            ty::PATH_VECTOR | ty::TOKEN_VECTOR | ty::STRING_VECTOR => data.list(4),
            ty::VARIANT_SELECTIONS | ty::RELOCATES => data.list(8),
            ty::LAYER_OFFSETS => data.list(16),
            ty::FIRST_LIST_OP..=ty::LAST_LIST_OP | ty::PAYLOAD_LIST_OP | ty::OTHER_LIST_OP => {
                let lists = (data.take(1)?[0] & 0x7e).count_ones();
                (0..lists).try_for_each(|_| match kind {
                    ty::REFERENCE_LIST_OP => (0..data.count()?).try_for_each(|_| {
                        data.take(24)?;
                        data.dictionary(depth, inner)
                    }),
                    ty::PAYLOAD_LIST_OP => data.list(if self.minor < 8 { 8 } else { 24 }),
                    ty::INT64_LIST_OP | ty::LAST_LIST_OP => data.list(8),
                    _ => data.list(4),
                })
            }
            _ => Some(()),
        }
    }

    /// Follows an offset from here.
    fn jump(&mut self) -> Option<&mut Self> {
        let (start, distance) = (self.at, self.word()? as i64);
        self.at = start.checked_add_signed(distance.try_into().ok()?)?;
        Some(self)
    }

    fn dictionary(&mut self, depth: usize, inner: &mut Values) -> Option<()> {
        let count = self.count().filter(|&count| count <= self.bytes.len())?;
        (0..count).try_for_each(|_| {
            self.take(4)?;
            inner.add(self.jump()?.word()?, depth)
        })
    }

    fn array(&mut self, kind: u8, is_packed: bool) -> Option<()> {
        if self.at == 0 {
            return Some(());
        }
        self.take(if self.minor < 5 { 4 } else { 0 })?;
        let count = if self.minor < 7 {
            self.short_count()?
        } else {
            self.count()?
        };
        match kind {
            ty::INT..ty::HALF if is_packed && count >= 4 && self.minor >= 5 => {}
            ty::HALF..=ty::DOUBLE if is_packed && count >= 4 && self.minor >= 6 => {
                if self.take(1)? == b"t" {
                    let table = self.short_count()?;
                    self.skip(table, ty::SIZES[usize::from(kind)])?;
                }
            }
            _ => return self.skip(count, ty::SIZES[usize::from(kind)]),
        }
        self.packed_integers(count).map(drop)
    }
}

/// The values that are still to be checked, each with the number of those around it.
struct Values {
    pending: Vec<(u64, usize)>,
    left: usize,
}

impl Values {
    fn add(&mut self, word: u64, depth: usize) -> Option<()> {
        const DEEPEST: usize = 32;
        self.left = self.left.checked_sub(1).filter(|_| depth <= DEEPEST)?;
        self.pending.push((word, depth));
        Some(())
    }
}

/// The numbers that the format gives to types.
mod ty {
    pub const INT: u8 = 3;
    pub const HALF: u8 = 7;
    pub const DOUBLE: u8 = 9;
    pub const STRING: u8 = 10;
    pub const DICTIONARY: u8 = 31;
    pub const FIRST_LIST_OP: u8 = 32;
    pub const REFERENCE_LIST_OP: u8 = 35;
    pub const INT64_LIST_OP: u8 = 37;
    pub const LAST_LIST_OP: u8 = 39;
    pub const PATH_VECTOR: u8 = 40;
    pub const TOKEN_VECTOR: u8 = 41;
    pub const VARIANT_SELECTIONS: u8 = 45;
    pub const TIME_SAMPLES: u8 = 46;
    pub const DOUBLE_VECTOR: u8 = 48;
    pub const LAYER_OFFSETS: u8 = 49;
    pub const STRING_VECTOR: u8 = 50;
    pub const OTHER_LIST_OP: u8 = 54;
    pub const PAYLOAD_LIST_OP: u8 = 55;
    pub const TIME_CODE: u8 = 56;
    pub const PATH_EXPRESSION: u8 = 57;
    pub const RELOCATES: u8 = 58;

    /// The bytes of each type that an array can hold: scalars, matrices, quaternions, vectors.
    pub const SIZES: [usize; DICTIONARY as usize] = [
        1, 1, 1, 4, 4, 8, 8, 2, 4, 8, 4, 4, 4, 32, 72, 128, 32, 16, 8, 16, 8, 4, 8, 24, 12, 6, 12,
        32, 16, 8, 16,
    ];
}
