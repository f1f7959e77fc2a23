//! Lists of sources that take no memory of their own, and that a source leaves at no cost.

const NONE: u32 = u32::MAX;

/// One list, whose order is kept in a [`Links`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Chain(u32);

impl Default for Chain {
    fn default() -> Self {
        Self(NONE)
    }
}

impl Chain {
    pub fn first(self) -> Option<usize> {
        (self.0 != NONE).then_some(self.0 as usize)
    }
}

/// Each source's neighbours, before and after, in the one ring that it is in.
#[derive(Debug, Default)]
pub(super) struct Links(Vec<[u32; 2]>);

impl Links {
    pub fn reserve(&mut self, total: usize) {
        self.0.reserve(total.saturating_sub(self.0.len()));
    }

    pub fn push(&mut self, chain: &mut Chain, index: usize) {
        self.0.resize(self.0.len().max(index + 1), [NONE; 2]);
        let own = index as u32;
        let Some(first) = chain.first() else {
            (self.0[index], chain.0) = ([own; 2], own);
            return;
        };
        let last = std::mem::replace(&mut self.0[first][0], own);
        self.0[last as usize][1] = own;
        self.0[index] = [last, chain.0];
    }

    pub fn remove(&mut self, chain: &mut Chain, index: usize) {
        let [before, after] = self.0[index];
        self.0[before as usize][1] = after;
        self.0[after as usize][0] = before;
        if chain.first() == Some(index) {
            chain.0 = if after == chain.0 { NONE } else { after };
        }
    }

    pub fn next(&self, chain: Chain, index: usize) -> Option<usize> {
        Some(self.0[index][1]).filter(|&next| next != chain.0).map(|next| next as usize)
    }

    pub fn iter(&self, chain: Chain) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(chain.first(), move |&index| self.next(chain, index))
    }
}
