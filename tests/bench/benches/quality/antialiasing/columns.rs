//! The ways of antialiasing, as columns of the tables.

use uniformly_tests::quality::{Contender, Method};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    Method(Method),
    Fsr2 { ratio: f32, finds_exposure: bool },
}

pub const NO_ANTIALIASING: Column = Column::Method(Method::Samples(1));
pub const SUPERSAMPLING: Column = Column::Method(Method::Samples(4));
pub const TEXTBOOK: Column = Column::Method(Method::Textbook);
pub const FSR2: Column = Column::Fsr2 { ratio: 1.0, finds_exposure: false };
pub const STANDARD_TAA: Column = Column::Method(Method::Taa);
pub const HIGHEST_TAA: Column = Column::Method(Method::HighestTaa);
pub const BILINEAR: Column = Column::Method(Method::Bilinear(2.0));
pub const FSR2_BY_2: Column = Column::Fsr2 { ratio: 2.0, finds_exposure: false };
pub const UPSCALE_BY_2: Column = Column::Method(Method::Upscale(2.0));

/// The columns of the part `taa`.
pub const TAA: &[Column] = &[
    NO_ANTIALIASING,
    SUPERSAMPLING,
    TEXTBOOK,
    FSR2,
    STANDARD_TAA,
    HIGHEST_TAA,
    Column::Method(Method::TaaFromDepth),
    Column::Fsr2 { ratio: 1.0, finds_exposure: true },
];

/// The columns of the part `upscale`.
pub const UPSCALE: &[Column] = &[
    BILINEAR,
    FSR2_BY_2,
    UPSCALE_BY_2,
    Column::Method(Method::Upscale(1.5)),
    Column::Method(Method::Upscale(3.0)),
    Column::Fsr2 { ratio: 2.0, finds_exposure: true },
];

impl Column {
    pub fn name(self) -> String {
        match self {
            Self::Method(method) => method.name(),
            Self::Fsr2 { ratio, finds_exposure } => {
                let by = if ratio == 1.0 { String::new() } else { format!(" at {ratio}x") };
                format!("FSR 2{by}{}", if finds_exposure { ", automatic exposure" } else { "" })
            }
        }
    }

    pub fn is_built(self) -> bool {
        cfg!(feature = "fsr2") || matches!(self, Self::Method(_))
    }

    /// Whether it is left out of the main table, for a second one.
    pub fn is_aside(self) -> bool {
        match self {
            Self::Method(Method::Upscale(_)) => self != UPSCALE_BY_2,
            Self::Method(method) => method == Method::TaaFromDepth,
            Self::Fsr2 { finds_exposure, .. } => finds_exposure,
        }
    }

    /// The same filter with another setting, whose figure this column takes wherever that is better.
    ///
    /// FSR 2's automatic exposure helps it in some rows and harms it in others, and a host may choose either.
    pub fn alternative(self) -> Option<Self> {
        match self {
            Self::Fsr2 { ratio, finds_exposure: false } => Some(Self::Fsr2 { ratio, finds_exposure: true }),
            _ => None,
        }
    }

    pub fn contender(self) -> Contender {
        match self {
            Self::Method(method) => method.contender(),
            #[cfg(feature = "fsr2")]
            Self::Fsr2 { ratio, finds_exposure } => Contender::temporal(ratio, crate::fsr2::Peer::new(finds_exposure)),
            #[cfg(not(feature = "fsr2"))]
            Self::Fsr2 { .. } => panic!("FSR 2 needs the feature `fsr2`"),
        }
    }
}
