//! The way for something above an owner to be called at the end of each of its frames.

type Call<T> = dyn FnMut(&mut T) + Send + Sync;

pub(crate) struct Observer<T>(Option<Box<Call<T>>>);

impl<T> Observer<T> {
    pub fn new(call: impl FnMut(&mut T) + Send + Sync + 'static) -> Self {
        Self(Some(Box::new(call)))
    }
}

impl<T> Default for Observer<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> std::fmt::Debug for Observer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Observer").field(&self.0.is_some()).finish()
    }
}

#[inline]
pub(crate) fn notify<T>(owner: &mut T, observer: impl Fn(&mut T) -> &mut Observer<T>) {
    if let Some(mut call) = observer(owner).0.take() {
        call(owner);
        observer(owner).0 = Some(call);
    }
}
