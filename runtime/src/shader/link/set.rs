//! The GLSL that a shader was asked to use, and the program that it does use on each context.
//!
//! The two differ after new GLSL has failed. Each change of the GLSL is a numbered request. A program that was linked
//! for a request is on trial until it has drawn, and until then the last good one is kept. `fallback` goes back to that.

use std::sync::Arc;

use super::{ComputeLink, Link, as_compute::ComputeLinks};
use crate::{
    error::{Error, Result},
    gpu::{Context, ImageFormats},
    source::{ObjectLayout, Source},
    uniform::Uniforms,
};

/// One change of a shader's GLSL.
#[derive(Clone, PartialEq)]
pub(in crate::shader) enum SourceEdit {
    Replace(Arc<Source>),
    /// Without a text, the define is removed.
    Define {
        name: String,
        text: Option<String>,
    },
}

impl SourceEdit {
    pub fn applied_to(&self, source: &Source) -> Arc<Source> {
        match self {
            Self::Replace(new) => new.clone(),
            Self::Define { name, text: Some(text) } => Arc::new(source.clone().define(name, text.as_str())),
            Self::Define { name, text: None } => Arc::new(source.clone().undefine(name)),
        }
    }

    /// Whether applying the edit to `source` would give other GLSL.
    fn changes(&self, source: &Source) -> bool {
        match self {
            Self::Replace(new) => **new != *source,
            Self::Define { name, text } => {
                source.defines().find(|(known, _)| known == name).map(|(_, known)| known) != text.as_deref()
            }
        }
    }

    /// Whether the earlier edit no longer matters after this one.
    fn supersedes(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Replace(_), Self::Replace(_)) => true,
            (Self::Define { name, .. }, Self::Define { name: other, .. }) => name == other,
            _ => false,
        }
    }
}

/// The program in use on one context, for plain draws or for one kind of batch.
#[derive(Clone)]
struct Entry {
    link: Arc<Link>,
    as_compute: ComputeLinks,
    /// The request that `link` answers, with the wanted GLSL or with a fallback. `None` makes the next draw try again.
    request: Option<u64>,
    /// What to go back to, while `link` is on trial.
    last_good: Option<Arc<Link>>,
    /// The last request whose GLSL failed here.
    refused: Option<u64>,
}

/// All the links of one shader.
#[derive(Clone)]
pub(in crate::shader) struct LinkSet {
    /// The GLSL that the shader was made with.
    #[cfg(feature = "chain")]
    original: Arc<Source>,
    /// The GLSL that was last asked for.
    wanted: Arc<Source>,
    /// The number of the request for `wanted`.
    request: u64,
    /// The edits that led from the last good GLSL to the wanted one, in order.
    edits: Vec<SourceEdit>,
    /// The entry that was selected last is the first.
    entries: Vec<Entry>,
    /// The revision of the values with which the wanted GLSL did not link.
    unlinkable_at: Option<u64>,
    /// The last good GLSL as a preset had it. No entry has a link of it yet. It counts until some GLSL has drawn.
    stored_last_good: Option<Arc<Source>>,
    /// The compute form of the first entry's link, while that is being readied for a dispatch.
    in_place_of_first: Option<Arc<Link>>,
    /// The objects of the batch that drew last, unless the shader has drawn alone since. A reload links for these.
    pub objects: Option<ObjectLayout>,
}

impl LinkSet {
    pub fn new(source: Source) -> Self {
        let wanted = Arc::new(source);
        Self {
            #[cfg(feature = "chain")]
            original: wanted.clone(),
            wanted,
            request: 0,
            edits: Vec::new(),
            entries: Vec::new(),
            unlinkable_at: None,
            stored_last_good: None,
            in_place_of_first: None,
            objects: None,
        }
    }

    /// The newest GLSL that is not known to fail, or else the wanted one.
    pub fn source(&self) -> &Source {
        match self.entries.first() {
            Some(entry) if entry.refused == Some(self.request) => &entry.link.source,
            _ => &self.wanted,
        }
    }

    /// The GLSL that would stand in for [`source`](Self::source), while that has yet to draw.
    pub fn last_good_source(&self) -> Option<&Source> {
        let drawn = self.entries.first().map(|entry| &entry.last_good.as_ref().unwrap_or(&entry.link).source);
        let last_good: &Source = self.stored_last_good.as_ref().or(drawn)?;
        (last_good != self.source()).then_some(last_good)
    }

    pub fn set_last_good_source(&mut self, source: Source) {
        self.stored_last_good = Some(Arc::new(source));
    }

    pub fn wanted(&self) -> &Source {
        &self.wanted
    }

    pub fn edits(&self) -> &[SourceEdit] {
        &self.edits
    }

    /// Whether the next draw may use other GLSL than the shader was made with.
    #[cfg(feature = "chain")]
    pub fn is_edited(&self) -> bool {
        self.will_retry() || !std::ptr::eq(self.source(), &*self.original) && *self.source() != *self.original
    }

    /// Whether other GLSL stands in for the wanted one.
    pub fn is_refused(&self) -> bool {
        !std::ptr::eq(self.source(), self.wanted())
    }

    /// Whether the next draw tries refused GLSL again, and so may use either program.
    pub fn will_retry(&self) -> bool {
        self.is_refused() && self.entries[0].request.is_none()
    }

    /// Whether [`source`](Self::source) is known not to link with values of this revision.
    pub fn is_broken(&self, revision: u64) -> bool {
        self.unlinkable_at == Some(revision) && !self.is_refused()
    }

    /// Whether the selected link has yet to draw, and has a last good one behind it.
    pub fn is_on_trial(&self) -> bool {
        self.stored_last_good.is_some() || self.entries.first().is_some_and(|entry| entry.last_good.is_some())
    }

    /// Applies an edit to [`source`](Self::source), so that text which failed is not built upon.
    pub fn edit(&mut self, edit: SourceEdit) {
        // A frame loop may repeat its edits. Those that failed are not reported again.
        if !edit.changes(&self.wanted) {
            if let SourceEdit::Replace(_) = edit {
                // The text is tried again, since what it lacked, such as a texture, may have been given by now.
                for entry in self.entries.iter_mut().filter(|entry| entry.refused == Some(self.request)) {
                    entry.request = None;
                }
                return;
            }
            if !edit.changes(self.source()) || self.edits.contains(&edit) {
                return;
            }
        }
        if self.is_refused() {
            self.edits.clear();
        }
        self.wanted = edit.applied_to(self.source());
        self.request += 1;
        self.unlinkable_at = None;
        if !self.entries.is_empty() {
            self.edits.retain(|earlier| !edit.supersedes(earlier));
            self.edits.push(edit);
        }
    }

    /// The link of the last [`select`](Self::select), which must have succeeded.
    #[inline(always)]
    pub fn selected(&self) -> &Link {
        self.in_place_of_first.as_ref().unwrap_or_else(|| &self.entries[0].link)
    }

    /// The compute form of the selected link, for images of these formats. It is `None` if the pass needs fragments.
    pub fn as_compute(
        &mut self,
        context: &mut Context,
        values: &impl Uniforms,
        formats: ImageFormats,
    ) -> Result<Option<ComputeLink>> {
        let Entry { link, as_compute, .. } = &mut self.entries[0];
        as_compute.get_or_link(context, link, values, formats)
    }

    /// Notes that the driver has refused the selected link's compute form for these formats.
    pub fn refuse_compute(&mut self, formats: ImageFormats) {
        self.entries[0].as_compute.refuse(formats);
    }

    /// Makes [`selected`](Self::selected) give a compute form of the link, or with `None` the link itself again.
    pub fn substitute(&mut self, link: Option<&ComputeLink>) {
        self.in_place_of_first = link.map(|compute| compute.link.clone());
    }

    /// Finds or makes the link for this context, and returns whether it is new.
    pub fn select<U: Uniforms>(
        &mut self,
        context: &mut Context,
        values: &U,
        objects: Option<ObjectLayout>,
    ) -> Result<bool> {
        self.objects = objects;
        // A `check` function that panicked may have left a substitute.
        self.in_place_of_first = None;
        if let Some(index) = self.position(context) {
            if index > 0 {
                self.entries.swap(0, index);
            }
            if self.is_first_up_to_date(values) {
                return Ok(false);
            }
        }
        let linked = self.link(context, values, self.wanted.clone());
        let is_at_fault = matches!(linked, Err(Error::Glsl(_) | Error::Mismatch { .. }));
        self.unlinkable_at = is_at_fault.then(|| values.revision());
        linked.map(|()| true)
    }

    /// Whether the first link is the one to draw these values with on this context.
    pub fn is_selected(&self, context: &Context, values: &impl Uniforms) -> bool {
        self.position(context) == Some(0) && self.is_first_up_to_date(values)
    }

    fn is_first_up_to_date(&self, values: &impl Uniforms) -> bool {
        self.entries[0].request == Some(self.request) && self.entries[0].link.revision == values.revision()
    }

    /// Ends the trial of the selected link, which has drawn.
    pub fn accept(&mut self) {
        self.stored_last_good = None;
        self.entries[0].last_good = None;
        if !self.is_refused() {
            self.edits.clear();
            self.entries[0].refused = None;
        }
    }

    /// The GLSL to go back to. A context that has none yet, as after a loss, takes that of another.
    pub fn last_good(&self, context: &Context, values: &impl Uniforms) -> Option<Arc<Source>> {
        if let Some(stored) = &self.stored_last_good {
            return (*stored != self.wanted).then(|| stored.clone());
        }
        let entry = self.entries.get(self.position(context).unwrap_or(0))?;
        let older = (!self.is_selected(context, values)).then_some(&entry.link);
        let link = entry.last_good.as_ref().or(older)?;
        (link.source != self.wanted).then(|| link.source.clone())
    }

    /// Selects a link of other GLSL in place of the wanted one, which has failed.
    pub fn stand_in(&mut self, context: &mut Context, values: &impl Uniforms, source: Arc<Source>) -> Result<()> {
        self.link(context, values, source)?;
        self.entries[0].refused = Some(self.request);
        Ok(())
    }

    /// Whether a draw has already reported that the wanted GLSL fails.
    pub fn was_reported(&self, context: &Context) -> bool {
        let entry = self.entries.get(self.position(context).unwrap_or(0));
        entry.is_some_and(|entry| entry.refused == Some(self.request))
    }

    /// The index of the entry for this context and the present `objects`.
    #[inline]
    fn position(&self, context: &Context) -> Option<usize> {
        let is_here = |link: &Link| Arc::ptr_eq(&link.owner, &context.owner) && link.objects == self.objects;
        self.entries.iter().position(|entry| is_here(&entry.link))
    }

    /// Links `source`, and selects the new link. It is on trial if there is a link of other GLSL to go back to.
    #[inline(never)]
    fn link<U: Uniforms>(&mut self, context: &mut Context, values: &U, source: Arc<Source>) -> Result<()> {
        let link = Arc::new(Link::new(context, source.clone(), values, self.objects, None)?);
        let as_compute = ComputeLinks::default();
        let mut entry = Entry { link, as_compute, request: Some(self.request), last_good: None, refused: None };
        let previous = match self.position(context) {
            Some(index) => Some(self.entries.remove(index)),
            None => self.entries.first().cloned(),
        };
        if let Some(previous) = previous {
            let last_good = previous.last_good.unwrap_or(previous.link);
            entry.last_good = (last_good.source != source).then_some(last_good);
            entry.refused = previous.refused;
        }
        self.entries.retain(|entry| !entry.link.owner.is_gone());
        self.entries.insert(0, entry);
        Ok(())
    }
}
