//! The controls for the time, which show while a filter depends on it.

use eframe::egui::{DragValue, Ui};
use uniformly::{Chain, Input, chain::Feed};

#[derive(Default)]
pub struct Timeline {
    is_playing: bool,
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, chain: &mut Chain) {
        let mut seconds = chain.time();
        ui.horizontal(|ui| {
            if ui.button(if self.is_playing { "Pause" } else { "Play" }).clicked() {
                self.is_playing = !self.is_playing;
            }
            if ui.button("Restart").clicked() {
                seconds = 0.0;
                chain.restart();
                ui.request_repaint();
            }
            ui.add(DragValue::new(&mut seconds).speed(0.02).range(0.0..=1e6).fixed_decimals(2).suffix(" s"));
        });
        if self.is_playing {
            seconds += f64::from(ui.input(|input| input.stable_dt));
        }
        if seconds != chain.time() {
            chain.set_time(seconds);
            ui.request_repaint();
        }
    }
}

/// Whether a new time may give the chain another picture.
pub fn depends_on_time(chain: &Chain) -> bool {
    let is_timed =
        |feed: &Feed| matches!(feed, Feed::Time | Feed::TimeStep | Feed::FrameNumber | Feed::Date | Feed::Event(_));
    chain.slots().iter().any(|slot| {
        slot.feeds().any(|(_, feed)| is_timed(feed))
            || chain.connections(slot.id()).any(|(_, input)| matches!(input, Input::LastFrame(_)))
            || slot.pass().downcast_ref().is_some_and(depends_on_time)
    })
}
