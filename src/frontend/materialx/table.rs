//! A value for each element, in pages, so that one material of thousands pays only for its own.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::document::Document;

const PAGE: usize = 256;

pub(super) struct ElementTable<T> {
    pages: SmallVec<[Option<Box<[T]>>; 2]>,
    elements: usize,
    /// The value of each element on a page that was never written.
    blank: T,
}

impl<T: Clone> ElementTable<T> {
    pub fn new(document: &Document<'_>, blank: T) -> ElementTable<T> {
        let elements = document.records.len();
        ElementTable {
            pages: smallvec::smallvec![None; elements.div_ceil(PAGE)],
            elements,
            blank,
        }
    }
}

impl<T> Index<u32> for ElementTable<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: u32) -> &T {
        let page = self.pages[id as usize / PAGE].as_ref();
        page.map_or(&self.blank, |page| &page[id as usize % PAGE])
    }
}

impl<T: Clone> IndexMut<u32> for ElementTable<T> {
    #[inline]
    fn index_mut(&mut self, id: u32) -> &mut T {
        let blank = || vec![self.blank.clone(); self.elements.min(PAGE)].into();
        &mut self.pages[id as usize / PAGE].get_or_insert_with(blank)[id as usize % PAGE]
    }
}
