//! How many pixels a picture has to the inch, which each kind of file states in its own way.

use exif::{Field, In, Rational, Tag, Value};
use glam::{DVec2, UVec2, dvec2};
use image::codecs::jpeg::{PixelDensity, PixelDensityUnit};

const CENTIMETRES_PER_INCH: f64 = 2.54;
const METRES_PER_INCH: f64 = 0.0254;

/// The values of `ResolutionUnit` in EXIF and TIFF.
const INCH: u32 = 2;
const CENTIMETRE: u32 = 3;

/// It is kept in tenths of a pixel to the inch, so that the 11,811 to the metre of a PNG are exactly 300.
#[derive(Clone, Copy, Debug)]
pub struct Resolution {
    pub tenths: UVec2,
}

impl Resolution {
    fn new(per_inch: DVec2) -> Option<Self> {
        let tenths = (per_inch * 10.0).round().as_uvec2();
        (per_inch.is_finite() && tenths.min_element() > 0).then_some(Self { tenths })
    }

    pub fn of_exif(exif: &exif::Exif) -> Option<Self> {
        let value = |tag| exif.get_field(tag, In::PRIMARY).map(|field| &field.value);
        let number =
            |tag| if let Value::Rational(all) = value(tag)? { all.first().map(Rational::to_f64) } else { None };
        let per_unit = dvec2(number(Tag::XResolution)?, number(Tag::YResolution)?);
        match value(Tag::ResolutionUnit).and_then(|unit| unit.get_uint(0)) {
            None | Some(INCH) => Self::new(per_unit),
            Some(CENTIMETRE) => Self::new(per_unit * CENTIMETRES_PER_INCH),
            Some(_) => None,
        }
    }

    pub fn of_png(info: &png::Info) -> Option<Self> {
        let stated = info.pixel_dims.filter(|stated| stated.unit == png::Unit::Meter)?;
        Self::new(dvec2(stated.xppu.into(), stated.yppu.into()) * METRES_PER_INCH)
    }

    /// Reads the JFIF segment, which is the first of a JPEG that has one.
    pub fn of_jfif(file_start: &[u8]) -> Option<Self> {
        let &[0xff, 0xd8, 0xff, 0xe0, _, _, b'J', b'F', b'I', b'F', 0, _, _, unit, x0, x1, y0, y1, ..] = file_start
        else {
            return None;
        };
        let per_unit = dvec2(u16::from_be_bytes([x0, x1]).into(), u16::from_be_bytes([y0, y1]).into());
        match unit {
            1 => Self::new(per_unit),
            2 => Self::new(per_unit * CENTIMETRES_PER_INCH),
            _ => None,
        }
    }

    pub fn for_exif(self) -> [Field; 3] {
        let field = |tag, value| Field { tag, ifd_num: In::PRIMARY, value };
        let [x, y] = self.tenths.to_array().map(|num| Value::Rational(vec![Rational { num, denom: 10 }]));
        let unit = Value::Short(vec![INCH as u16]);
        [field(Tag::XResolution, x), field(Tag::YResolution, y), field(Tag::ResolutionUnit, unit)]
    }

    pub fn for_png(self) -> png::PixelDimensions {
        let per_metre = (self.tenths.as_dvec2() / 10.0 / METRES_PER_INCH).round().as_uvec2();
        png::PixelDimensions { xppu: per_metre.x, yppu: per_metre.y, unit: png::Unit::Meter }
    }

    pub fn for_jfif(self) -> PixelDensity {
        let per_inch = (self.tenths.as_dvec2() / 10.0).round().max(DVec2::ONE);
        PixelDensity { density: (per_inch.x as u16, per_inch.y as u16), unit: PixelDensityUnit::Inches }
    }
}
