//! Timers, as queries.
//!
//! Each start and each stop is a *mark*, and takes one query. Where the context has timestamps, that query is one, and a
//! span's time is the difference of two. Browsers, macOS and some GLES drivers have only `GL_TIME_ELAPSED`, of which one query can
//! be active at a time. There a mark's query runs until the next mark, and a span's time is the sum of those inside it.

use std::time::Duration;

use glow::{HasContext, TIME_ELAPSED, TIMESTAMP};

use super::{capabilities::has_extension, device::Functions};
use crate::{
    backend::ticks_between,
    error::{Error, Result},
};

/// glow has no name for this.
const GPU_DISJOINT_EXT: u32 = 0x8FBB;

pub(super) struct Timers {
    gl: Functions,
    clock: Option<Clock>,
    /// The marks that some span needs, oldest first.
    marks: Vec<Mark>,
    next_serial: u64,
    /// How many spans have started and not stopped.
    running: usize,
    /// How often the driver has said that its clock was disturbed.
    disturbances: u64,
    spare: Vec<glow::Query>,
}

#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Timestamps { bits: u32 },
    Elapsed,
}

struct Mark {
    serial: u64,
    query: glow::Query,
    /// How many spans need it.
    users: usize,
}

/// One timer: the serials of its two marks.
#[derive(Clone, Copy)]
pub(super) struct Span {
    start: u64,
    stop: Option<u64>,
    /// The count of disturbances at its start. There is none once its time is known to be right.
    disturbances: Option<u64>,
}

impl Span {
    pub fn verified(self) -> Self {
        Self { disturbances: None, ..self }
    }

    fn needs(self, mark: &Mark, clock: Option<Clock>) -> bool {
        match clock {
            Some(Clock::Elapsed) => (self.start..self.stop.unwrap_or(u64::MAX)).contains(&mark.serial),
            _ => mark.serial == self.start || Some(mark.serial) == self.stop,
        }
    }
}

impl Timers {
    pub fn new(gl: Functions) -> Self {
        let clock = Clock::of(&gl);
        Self { gl, clock, marks: Vec::new(), next_serial: 0, running: 0, disturbances: 0, spare: Vec::new() }
    }

    pub fn exist(&self) -> bool {
        self.clock.is_some()
    }

    /// Whether the next start begins a `GL_TIME_ELAPSED` query while none of ours is active.
    pub fn needs_elapsed_query(&self) -> bool {
        self.clock == Some(Clock::Elapsed) && self.running == 0
    }

    /// The query that the next mark will take. It is `None` if the driver makes none.
    pub fn spare_query(&mut self) -> Option<glow::Query> {
        if self.spare.is_empty() {
            // SAFETY: the context is current.
            self.spare.push(unsafe { self.gl.create_query() }.ok()?);
        }
        self.spare.last().copied()
    }

    pub fn start(&mut self) -> Option<Span> {
        let disturbances = Some(self.count_disturbances());
        Some(Span { start: self.mark(self.running + 1)?, stop: None, disturbances })
    }

    pub fn stop(&mut self, span: Span) -> Option<Span> {
        Some(Span { stop: Some(self.mark(self.running - 1)?), ..span })
    }

    /// Nothing may be bound to `GL_QUERY_BUFFER`.
    pub fn is_ready(&self, span: Span) -> bool {
        self.queries_of(span).all(|query| self.ask(query, glow::QUERY_RESULT_AVAILABLE) != 0)
    }

    /// Waits for the time of a span that has stopped. Nothing may be bound to `GL_QUERY_BUFFER`.
    pub fn elapsed(&mut self, span: Span) -> Result<Duration> {
        let results = self.queries_of(span).map(|query| self.ask(query, glow::QUERY_RESULT));
        let nanoseconds = match self.clock {
            Some(Clock::Timestamps { bits }) => {
                results.reduce(|start, stop| ticks_between(start, stop, bits)).unwrap_or(0)
            }
            _ => results.fold(0, u64::saturating_add),
        };
        if span.disturbances.is_some_and(|before| before != self.count_disturbances()) {
            return Err(Error::Driver("the GPU's clock was disturbed while the timer ran; measure again".into()));
        }
        Ok(Duration::from_nanos(nanoseconds))
    }

    pub fn free(&mut self, span: Span) {
        for mark in self.marks.iter_mut().filter(|mark| span.needs(mark, self.clock)) {
            mark.users -= 1;
        }
        if span.stop.is_none() {
            self.running -= 1;
            if self.needs_elapsed_query() {
                // SAFETY: the context is current, and the active query is ours.
                unsafe { self.gl.end_query(TIME_ELAPSED) };
            }
        }
        self.spare.extend(self.marks.extract_if(.., |mark| mark.users == 0).map(|mark| mark.query));
    }

    pub fn free_spares(&mut self) {
        for query in self.spare.drain(..) {
            // SAFETY: the context is current, and the query is ours and is not active.
            unsafe { self.gl.delete_query(query) };
        }
    }

    /// Lets go of all queries, after the context was lost.
    pub fn forget(&mut self) {
        self.marks.clear();
        self.spare.clear();
        self.running = 0;
    }

    /// Makes a mark after which this many spans are running, and returns its serial. If it fails, nothing has changed.
    fn mark(&mut self, running: usize) -> Option<u64> {
        let query = self.spare_query()?;
        // SAFETY: the context is current and has this clock. The query is ours, and so is any that is active.
        let users = unsafe {
            if self.clock == Some(Clock::Elapsed) {
                if self.running > 0 {
                    self.gl.end_query(TIME_ELAPSED);
                }
                if running > 0 {
                    self.gl.begin_query(TIME_ELAPSED, query);
                }
                running
            } else {
                self.gl.query_counter(query, TIMESTAMP);
                1
            }
        };
        let serial = self.next_serial;
        if users > 0 {
            self.spare.pop();
            self.marks.push(Mark { serial, query, users });
        }
        self.next_serial += 1;
        self.running = running;
        Some(serial)
    }

    fn queries_of(&self, span: Span) -> impl Iterator<Item = glow::Query> {
        self.marks.iter().filter(move |mark| span.needs(mark, self.clock)).map(|mark| mark.query)
    }

    /// Asking clears the driver's flag, so it is counted for all spans at once.
    fn count_disturbances(&mut self) -> u64 {
        // SAFETY: the context is current, and one that is embedded and has timers has this parameter.
        if self.gl.version().is_embedded && unsafe { self.gl.get_parameter_bool(GPU_DISJOINT_EXT) } {
            self.disturbances += 1;
        }
        self.disturbances
    }

    /// glow's plain getters call an extension's function wherever OpenGL 4.5 is missing, and panic if that is missing too.
    #[cfg(not(target_arch = "wasm32"))]
    fn ask(&self, query: glow::Query, parameter: u32) -> u64 {
        let mut value = 0u64;
        // SAFETY: the context is current. With no query buffer bound, the offset is the address that GL writes one `u64` to.
        unsafe { self.gl.get_query_parameter_u64_with_offset(query, parameter, (&raw mut value).expose_provenance()) };
        value
    }

    /// Only glow's getter of 32 bits understands the browser's booleans.
    #[cfg(target_arch = "wasm32")]
    fn ask(&self, query: glow::Query, parameter: u32) -> u64 {
        // SAFETY: the context is current.
        unsafe {
            match parameter {
                glow::QUERY_RESULT => self.gl.get_query_parameter_u64(query, parameter),
                _ => self.gl.get_query_parameter_u32(query, parameter).into(),
            }
        }
    }
}

impl Clock {
    fn of(gl: &Functions) -> Option<Self> {
        let is_embedded = gl.version().is_embedded;
        let extension = if cfg!(target_arch = "wasm32") {
            "EXT_disjoint_timer_query_webgl2"
        } else {
            "GL_EXT_disjoint_timer_query"
        };
        if is_embedded && !has_extension(gl, extension) {
            return None;
        }
        // glow cannot ask how many bits a timestamp has, so without the loader this goes by what is usual.
        let mut bits = if is_embedded || cfg!(target_os = "macos") { 0 } else { 64 };
        if let Some(get_query) = gl.extras.get_query {
            // SAFETY: the context is current and has timers, and the parameter is one integer.
            unsafe { get_query(TIMESTAMP, glow::QUERY_COUNTER_BITS, &raw mut bits) };
        }
        Some(if bits > 0 { Self::Timestamps { bits: bits.min(64).cast_unsigned() } } else { Self::Elapsed })
    }
}
