//! Reads the s-expressions that the macro writes.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;

/// A word, or a list that starts with one.
#[derive(Clone, Debug)]
pub(in crate::kernel) struct Syntax {
    pub(in crate::kernel) head: &'static str,
    pub(in crate::kernel) parts: Rc<[Syntax]>,
}

impl Syntax {
    /// Words and brackets are separated by spaces, except that a head follows its bracket.
    pub(in crate::kernel) fn parse(text: &'static str) -> Syntax {
        let mut open = vec![("", Vec::new())];
        for word in text.split_whitespace() {
            let (head, parts) = match word.strip_prefix('(') {
                Some(head) => {
                    open.push((head, Vec::new()));
                    continue;
                }
                None if word == ")" => open.pop().unwrap_or_default(),
                None => (word, Vec::new()),
            };
            open.last_mut().expect("brackets match").1.push(Syntax { head, parts: parts.into() });
        }
        open.remove(0).1.remove(0)
    }

    /// The word as the number of a site.
    pub(in crate::kernel) fn number(&self) -> usize {
        self.key() as usize
    }

    /// The word as the key of a name.
    pub(in crate::kernel) fn key(&self) -> u64 {
        self.head.parse().expect("the macro writes a number here")
    }

    /// `None` for the word that marks an omission.
    pub(in crate::kernel) fn given(&self) -> Option<&Syntax> {
        (self.head != "_").then_some(self)
    }
}
