//! The descriptor sets of one layout, cached by what they hold.
//!
//! A set is written once and never changed while a frame may use it. A draw with other textures takes another set, and one
//! with the same textures as an earlier draw finds that draw's set again.

use std::collections::HashMap;

use ash::vk;

use super::{error::Doing, timeline::Timeline};
use crate::error::Result;

/// A set that no frame has used for this long may be written anew. Targets and ring chunks come round more often.
const FRAMES_KEPT: u64 = 4;
const SETS_IN_FIRST_POOL: usize = 8;

/// What one descriptor points to.
///
/// It holds the serial of its image or buffer, so that a set whose objects have been freed is never taken for one whose
/// objects were given the same handles.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Descriptor {
    Unset,
    Texture { serial: u64, view: vk::ImageView, sampler: vk::Sampler },
    Image { serial: u64, view: vk::ImageView },
    TexelBuffer { serial: u64, view: vk::BufferView },
    Buffer { serial: u64, buffer: vk::Buffer, size: usize },
}

#[derive(Default)]
pub(super) struct Sets {
    pub layout: vk::DescriptorSetLayout,
    pub bindings: Vec<vk::DescriptorSetLayoutBinding<'static>>,
    /// What the next draw needs: one descriptor for each element of each binding.
    wanted: Vec<Descriptor>,
    /// The set that holds `wanted`. Its frame is 0 if it has yet to be looked up.
    current: UsedSet,
    known: HashMap<Box<[Descriptor]>, UsedSet>,
    unused: Vec<vk::DescriptorSet>,
    pools: Vec<vk::DescriptorPool>,
}

#[derive(Clone, Copy, Default)]
struct UsedSet {
    set: vk::DescriptorSet,
    /// The last frame that used it.
    frame: u64,
}

pub(super) struct FoundSet {
    pub set: vk::DescriptorSet,
    /// If not, it is the set that this frame was last given.
    pub may_differ: bool,
}

impl Sets {
    /// Adds a binding, and returns its number and the index of its first descriptor.
    pub fn add(&mut self, kind: vk::DescriptorType, count: usize) -> (u32, usize) {
        let number = self.bindings.len() as u32;
        let first = self.wanted.len();
        let binding = vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_type(kind);
        self.bindings.push(binding.descriptor_count(count as u32));
        self.wanted.resize(first + count, Descriptor::Unset);
        (number, first)
    }

    /// How many descriptors a set has.
    pub fn descriptors(&self) -> usize {
        self.wanted.len()
    }

    /// Sets what one descriptor of the next draw's set points to.
    #[inline]
    pub fn set(&mut self, index: usize, descriptor: Descriptor) {
        if self.wanted[index] != descriptor {
            self.wanted[index] = descriptor;
            self.current.frame = 0;
        }
    }

    /// A set that holds the descriptors as they were last [`set`](Self::set).
    #[inline]
    pub fn find_or_write(&mut self, timeline: &Timeline) -> Result<FoundSet> {
        let may_differ = self.current.frame != timeline.frame();
        if may_differ {
            self.current = UsedSet { set: self.look_up(timeline)?, frame: timeline.frame() };
        }
        Ok(FoundSet { set: self.current.set, may_differ })
    }

    /// The set that [`find_or_write`](Self::find_or_write) last returned.
    #[inline]
    pub fn last_found(&self) -> vk::DescriptorSet {
        self.current.set
    }

    fn look_up(&mut self, timeline: &Timeline) -> Result<vk::DescriptorSet> {
        if let Some(known) = self.known.get_mut(&self.wanted[..]) {
            known.frame = timeline.frame();
            return Ok(known.set);
        }
        let set = loop {
            match self.unused.pop() {
                Some(set) => break set,
                None => self.make_room(timeline)?,
            }
        };
        self.write(timeline.device(), set);
        self.known.insert(self.wanted[..].into(), UsedSet { set, frame: timeline.frame() });
        Ok(set)
    }

    /// Takes back the old sets. Unless those are over a quarter of all, it doubles the sets too, so that this is rare.
    fn make_room(&mut self, timeline: &Timeline) -> Result<()> {
        let count = self.known.len();
        let last_old_frame = timeline.last_finished_frame().min(timeline.frame().saturating_sub(FRAMES_KEPT));
        let old = self.known.extract_if(|_, used| used.frame <= last_old_frame);
        self.unused.extend(old.map(|(_, used)| used.set));
        if self.unused.len() > count / 4 {
            return Ok(());
        }
        self.add_pool(timeline.device(), count.max(SETS_IN_FIRST_POOL))
    }

    fn add_pool(&mut self, device: &ash::Device, set_count: usize) -> Result<()> {
        let size = |binding: &vk::DescriptorSetLayoutBinding| vk::DescriptorPoolSize {
            ty: binding.descriptor_type,
            descriptor_count: binding.descriptor_count * set_count as u32,
        };
        let sizes: Vec<_> = self.bindings.iter().map(size).collect();
        let layouts = vec![self.layout; set_count];
        // SAFETY: the pool has room for exactly these sets.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(set_count as u32).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None).doing("make a descriptor pool")?;
            self.pools.push(pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            self.unused.extend(device.allocate_descriptor_sets(&info).doing("make descriptor sets")?);
        }
        Ok(())
    }

    fn write(&self, device: &ash::Device, set: vk::DescriptorSet) {
        let writes = self.bindings.iter().flat_map(|binding| {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding.binding)
                .descriptor_type(binding.descriptor_type);
            (0..binding.descriptor_count).map(move |element| write.dst_array_element(element))
        });
        // SAFETY: no frame in flight uses the set, and every descriptor has just been given a live object.
        let update = |write: vk::WriteDescriptorSet| unsafe { device.update_descriptor_sets(&[write], &[]) };
        for (write, &descriptor) in writes.zip(&self.wanted) {
            match descriptor {
                Descriptor::Unset => unreachable!("a draw sets every descriptor before it asks for its set"),
                Descriptor::Texture { view, sampler, .. } => {
                    let image_layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
                    update(write.image_info(&[vk::DescriptorImageInfo { sampler, image_view: view, image_layout }]));
                }
                Descriptor::Image { view, .. } => {
                    let info =
                        vk::DescriptorImageInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL);
                    update(write.image_info(&[info]));
                }
                Descriptor::TexelBuffer { view, .. } => update(write.texel_buffer_view(&[view])),
                Descriptor::Buffer { buffer, size, .. } => {
                    update(write.buffer_info(&[vk::DescriptorBufferInfo { buffer, offset: 0, range: size as u64 }]));
                }
            }
        }
    }

    pub fn free(self, timeline: &mut Timeline) {
        let Self { layout, pools, .. } = self;
        // SAFETY: the GPU is done with them, and Vulkan allows the layout to be null.
        timeline.discard(0, move |device, _| unsafe {
            for pool in pools {
                device.destroy_descriptor_pool(pool, None);
            }
            device.destroy_descriptor_set_layout(layout, None);
        });
    }
}
