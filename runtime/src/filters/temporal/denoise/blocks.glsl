// A change of light over a wide area is looked for in blocks of pixels, where a wide window takes few reads.
#pragma once

// In pixels. `BLOCK_WIDTH` in `changes.rs` is the same.
const int BLOCK_WIDTH = 4;

// Where a point of the frame, in pixels, lies in a texture of blocks.
vec2 uv_in_blocks(sampler2D blocks, vec2 place) {
    return place / vec2(BLOCK_WIDTH * textureSize(blocks, 0));
}
