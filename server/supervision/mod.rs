//! Is Vigie itself behaving?
