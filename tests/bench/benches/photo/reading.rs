//! Times reading the photo back, beside a plain `glReadPixels` of the same framebuffer into the same memory.

use uniformly::{
    Format, Gl, Rows, Target,
    glow::{self, HasContext, PixelPackData},
};

use crate::{Result, SIZE, best_time};

pub fn time_reads(gl: &mut Gl, photo: &[u8]) -> Result<()> {
    let target = Target::new(gl, SIZE, Format::Srgba8)?;
    target.output(0).ok_or("the target has no output")?.write(gl, photo)?;
    let framebuffer = target.raw(gl)?;
    let glow = gl.glow().clone();
    let mut bytes = vec![0; photo.len()];
    let [width, height] = SIZE.as_ivec2().to_array();
    let read_pixels = |bytes: &mut [u8]| {
        assert!(bytes.len() == photo.len());
        // SAFETY: the context is current and packs as it does by default, and the slice has room for all pixels.
        unsafe {
            glow.bind_framebuffer(glow::READ_FRAMEBUFFER, framebuffer);
            glow.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, PixelPackData::Slice(Some(bytes)));
            glow.bind_framebuffer(glow::READ_FRAMEBUFFER, None);
        }
        Ok(())
    };
    let plain = best_time(|| read_pixels(&mut bytes))?;
    assert!(bytes == photo, "`glReadPixels` gave other bytes");

    println!("\n| Reading back | ms | Ratio to a plain `glReadPixels` |\n|---|---|---|");
    let print_row = |name: &str, time: f64| println!("| {name} | {:.1} | {:.2} |", 1e3 * time, time / plain);
    print_row("`glReadPixels`", plain);
    let row = SIZE.x as usize * 4;
    for rows in [Rows::BottomFirst, Rows::TopFirst] {
        let is_right = |bytes: &[u8]| match rows {
            Rows::BottomFirst => bytes == photo,
            Rows::TopFirst => bytes.rchunks(row).eq(photo.chunks(row)),
        };
        bytes.fill(0);
        print_row(&format!("`read_bytes_into`, {rows:?}"), best_time(|| target.read_bytes_into(gl, rows, &mut bytes))?);
        assert!(is_right(&bytes), "`read_bytes_into` gave other bytes");
        bytes.fill(0);
        let late = best_time(|| target.read_later(gl, rows)?.wait_into(gl, &mut bytes))?;
        print_row(&format!("`read_later` and `wait_into`, {rows:?}"), late);
        assert!(is_right(&bytes), "`read_later` gave other bytes");
    }

    // Most of this time goes to the first touch of each page, so it has a peer of its own.
    let plain = best_time(|| read_pixels(&mut vec![0; photo.len()]))?;
    let ours = best_time(|| target.read_bytes(gl, Rows::BottomFirst).map(drop))?;
    println!("| `glReadPixels`, into new memory | {:.1} | 1.00 |", 1e3 * plain);
    println!("| `read_bytes`, into new memory | {:.1} | {:.2} |", 1e3 * ours, ours / plain);
    Ok(())
}
