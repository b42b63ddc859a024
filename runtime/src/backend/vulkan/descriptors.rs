//! The descriptor sets of one layout, cached by what they hold.

use std::collections::HashMap;

use ash::vk;

use super::{error::Doing, timeline::Timeline};
use crate::error::Result;

/// A set that no frame has used for this long may be filled anew. Targets and ring chunks take turns more often.
const FRAMES_KEPT: u64 = 4;

/// What one descriptor points to.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Descriptor {
    /// Of the image or the buffer, so that a set is never taken for one whose objects have since been freed.
    pub serial: u64,
    pub buffer: vk::Buffer,
    pub range: u64,
    pub view: vk::ImageView,
    pub sampler: vk::Sampler,
}

#[derive(Default)]
pub(super) struct Sets {
    pub layout: vk::DescriptorSetLayout,
    pub bindings: Vec<vk::DescriptorSetLayoutBinding<'static>>,
    /// One for each element of each binding.
    wanted: Vec<Descriptor>,
    /// The set that holds `wanted`, and the frame in which it was looked up. Frame zero if there is none.
    current: (vk::DescriptorSet, u64),
    known: HashMap<Box<[Descriptor]>, (vk::DescriptorSet, u64)>,
    unused: Vec<vk::DescriptorSet>,
    pools: Vec<vk::DescriptorPool>,
}

impl Sets {
    /// Adds a binding, and returns its number and the index of its first descriptor.
    pub fn add(&mut self, kind: vk::DescriptorType, count: usize) -> (u32, usize) {
        let (number, first) = (self.bindings.len() as u32, self.wanted.len());
        let binding = vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_type(kind);
        self.bindings.push(binding.descriptor_count(count as u32));
        self.wanted.resize(first + count, Descriptor::default());
        (number, first)
    }

    pub fn descriptors(&self) -> usize {
        self.wanted.len()
    }

    #[inline]
    pub fn want(&mut self, index: usize, descriptor: Descriptor) {
        if self.wanted[index] != descriptor {
            (self.wanted[index], self.current.1) = (descriptor, 0);
        }
    }

    /// A set that holds what is wanted, and whether it may differ from the last one.
    #[inline]
    pub fn get(&mut self, timeline: &Timeline) -> Result<(vk::DescriptorSet, bool)> {
        let is_new = self.current.1 != timeline.frame;
        if is_new {
            self.current = (self.look_up(timeline)?, timeline.frame);
        }
        Ok((self.current.0, is_new))
    }

    fn look_up(&mut self, timeline: &Timeline) -> Result<vk::DescriptorSet> {
        if let Some((set, last_frame)) = self.known.get_mut(&self.wanted[..]) {
            *last_frame = timeline.frame;
            return Ok(*set);
        }
        let set = loop {
            match self.unused.pop() {
                Some(set) => break set,
                None => self.make_room(timeline)?,
            }
        };
        self.write(timeline.device(), set);
        self.known.insert(self.wanted[..].into(), (set, timeline.frame));
        Ok(set)
    }

    /// Takes back the old sets. Unless those are a quarter of all, it doubles the pools too, so that this is rare.
    fn make_room(&mut self, timeline: &Timeline) -> Result<()> {
        let (count, old) = (self.known.len(), timeline.finished.min(timeline.frame.saturating_sub(FRAMES_KEPT)));
        self.unused.extend(self.known.extract_if(|_, (_, last_frame)| *last_frame <= old).map(|(_, (set, _))| set));
        if self.unused.len() > count / 4 {
            return Ok(());
        }
        let count = count.max(8);
        let size = |binding: &vk::DescriptorSetLayoutBinding| vk::DescriptorPoolSize {
            ty: binding.descriptor_type,
            descriptor_count: binding.descriptor_count * count as u32,
        };
        let (sizes, layouts): (Vec<_>, _) = (self.bindings.iter().map(size).collect(), vec![self.layout; count]);
        // SAFETY: the pool has room for exactly these sets.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(count as u32).pool_sizes(&sizes);
            let pool = timeline.device().create_descriptor_pool(&info, None).doing("make a descriptor pool")?;
            self.pools.push(pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            self.unused.extend(timeline.device().allocate_descriptor_sets(&info).doing("make descriptor sets")?);
        }
        Ok(())
    }

    fn write(&self, device: &ash::Device, set: vk::DescriptorSet) {
        let places =
            self.bindings.iter().flat_map(|binding| (0..binding.descriptor_count).map(move |at| (binding, at)));
        for ((binding, element), &Descriptor { buffer, range, view, sampler, .. }) in places.zip(&self.wanted) {
            let image_layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
            let image = [vk::DescriptorImageInfo { sampler, image_view: view, image_layout }];
            let bytes = [vk::DescriptorBufferInfo { buffer, offset: 0, range }];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding.binding)
                .dst_array_element(element)
                .descriptor_type(binding.descriptor_type);
            let write = if range == 0 { write.image_info(&image) } else { write.buffer_info(&bytes) };
            // SAFETY: no frame in flight uses the set, and every descriptor has just been given a live object.
            unsafe { device.update_descriptor_sets(&[write], &[]) };
        }
    }

    pub fn free(self, timeline: &mut Timeline) {
        let Self { layout, pools, .. } = self;
        // SAFETY: the GPU is done with them, and the layout may be null.
        timeline.discard(0, move |device, _| unsafe {
            pools.into_iter().for_each(|pool| device.destroy_descriptor_pool(pool, None));
            device.destroy_descriptor_set_layout(layout, None);
        });
    }
}
