//! The word of the frame in which a temp lies while it is in memory. Temps whose lifetimes do not meet share one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use upshift_vm::FrameMap;

use super::{Function, Lifetimes, Point, Temp, roots};

pub struct Homes<'a> {
    function: &'a Function,
    lifetimes: &'a Lifetimes,
    /// By temp, and counted from the start of the area. Zero is the link's, and stands for none.
    words: Vec<u32>,
    /// Each word, by the end of its last owner.
    vacancies: BinaryHeap<Reverse<(Point, u32)>>,
}

impl<'a> Homes<'a> {
    pub fn new(function: &'a Function, lifetimes: &'a Lifetimes) -> Homes<'a> {
        let words = vec![0; function.temps.len()];
        Homes { function, lifetimes, words, vacancies: BinaryHeap::new() }
    }

    /// The size of the area so far, in words.
    pub fn area_words(&self) -> u32 {
        self.function.area_words + self.vacancies.len() as u32
    }

    /// A temp gets its home when that is first asked for.
    #[inline]
    pub fn word(&mut self, temp: Temp) -> u32 {
        match self.words[temp.index()] {
            0 => self.assign(temp),
            word => word,
        }
    }

    #[inline]
    pub fn offset(&mut self, temp: Temp) -> i32 {
        self.word(temp) as i32 * 8
    }

    fn assign(&mut self, temp: Temp) -> u32 {
        let lifetime = self.lifetimes[temp];
        let mut word = self.area_words();
        if let Some(mut vacancy) = self.vacancies.peek_mut().filter(|vacancy| vacancy.0.0 < lifetime.start) {
            word = vacancy.0.1;
            vacancy.0.0 = lifetime.end;
        }
        if word == self.area_words() {
            self.vacancies.push(Reverse((lifetime.end, word)));
        }
        self.words[temp.index()] = word;
        word
    }

    /// Returns each temp's word, and the collector's map for a frame that has `bytes` of its own from its area on.
    pub fn finish(self, bytes: u32) -> (Vec<u32>, FrameMap) {
        let safepoints = self.function.safepoints.iter();
        let safepoints =
            safepoints.map(|at| upshift_vm::Safepoint { position: at.position.0, arguments: at.argument_words });
        let live_words = roots::find(self.function, self.lifetimes, &self.words, self.area_words()).into();
        (self.words, FrameMap { bytes, safepoints: safepoints.collect(), live_words })
    }
}
