//! The simulated events as a stream of JSON Lines.

use std::io::{self, Cursor, Read};

use super::{Encoding, SimulatedEvent, University};

const EVENTS_AT_ONCE: usize = 256;

pub struct Lines<Events> {
    events: Events,
    encoding: Encoding,
    text: Cursor<Vec<u8>>,
    num_events: u64,
}

impl University {
    pub fn lines(
        &self,
        encoding: Encoding,
    ) -> Lines<impl Iterator<Item = SimulatedEvent<'_>> + Send> {
        Lines { events: self.events(), encoding, text: Cursor::default(), num_events: 0 }
    }
}

impl<Events> Lines<Events> {
    /// How many have been drawn so far.
    pub fn num_events(&self) -> u64 {
        self.num_events
    }
}

impl<'a, Events: Iterator<Item = SimulatedEvent<'a>>> Read for Lines<Events> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            self.text.set_position(0);
            self.text.get_mut().clear();
            for event in self.events.by_ref().take(EVENTS_AT_ONCE) {
                self.encoding.write(&event, self.text.get_mut());
                self.num_events += 1;
            }
        }
        self.text.read(buffer)
    }
}
