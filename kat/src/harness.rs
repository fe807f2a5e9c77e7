//! The calls that NIST's test harness makes for one record, and the randomness that it draws for them.

use pqcha_runtime::{Bytes, Framing, Request, Scheme};
use pqcha_software::{Model, Revision};

use crate::drbg::Drbg;
use crate::error::Problem;
use crate::record::{Step, Wanted};

/// The ways in which code draws d and z.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Draws {
    Together,
    DThenZ,
    ZThenD,
}

/// The random inputs of one KEM record.
pub(crate) struct KemCoins {
    /// d || z.
    pub seed: Bytes,
    pub coins: Bytes,
}

impl KemCoins {
    /// Round 3 draws d and then z. Later code draws both at once, which gives another z.
    pub fn draw(seed: &[u8; 48], revision: Revision) -> Self {
        Self::draw_in(
            seed,
            if revision == Revision::Round3 { Draws::DThenZ } else { Draws::Together },
        )
    }

    pub fn draw_in(seed: &[u8; 48], draws: Draws) -> Self {
        let mut drbg = Drbg::new(seed);
        let mut seed = match draws {
            Draws::Together => drbg.draw(64),
            Draws::DThenZ | Draws::ZThenD => [drbg.draw(32), drbg.draw(32)].concat(),
        };
        seed.rotate_left(if draws == Draws::ZThenD { 32 } else { 0 });
        Self { seed: seed.into(), coins: drbg.draw(32).into() }
    }

    /// The three calls, with the values of a file.
    pub fn steps(self, [pk, sk, ct, ss]: [Bytes; 4]) -> Vec<Step> {
        let wanted = |name, value: &Bytes| Wanted::output(name, value.clone());
        vec![
            Step::new(Request::Keygen { seed: self.seed }, [wanted("pk", &pk), wanted("sk", &sk)]),
            Step::new(
                Request::Encaps { pk, coins: self.coins },
                [wanted("ct", &ct), wanted("ss", &ss)],
            ),
            Step::new(Request::Decaps { sk, ct }, [wanted("ss", &ss)]),
        ]
    }

    /// pk, sk, ct and ss according to `model`.
    pub fn answers(&self, model: &Model, scheme: Scheme) -> Result<[Bytes; 4], Problem> {
        let keys = Step::answered_by(model, scheme, Request::Keygen { seed: self.seed.clone() })?;
        let encaps = Request::Encaps { pk: keys.expects("pk"), coins: self.coins.clone() };
        let sent = Step::answered_by(model, scheme, encaps)?;
        Ok([keys.expects("pk"), keys.expects("sk"), sent.expects("ct"), sent.expects("ss")])
    }
}

/// The inputs of one signature record, apart from the keys.
pub(crate) struct DsaInputs {
    pub seed: Bytes,
    pub rnd: Option<Bytes>,
    pub message: Bytes,
    pub framing: Framing,
}

impl DsaInputs {
    pub fn draw(seed: &[u8; 48], revision: Revision, hedged: bool, message: Bytes) -> Self {
        let mut drbg = Drbg::new(seed);
        let seed = drbg.draw(32).into();
        let rnd_bytes = match revision {
            Revision::Dilithium30 => 48,
            Revision::Round3 => 64,
            _ => 32,
        };
        let rnd = hedged.then(|| drbg.draw(rnd_bytes).into());
        // Only the final standard has a prefix.
        let framing = if revision == Revision::Final {
            Framing::standard(Scheme::MlDsa44)
        } else {
            Framing::raw()
        };
        Self { seed, rnd, message, framing }
    }

    fn sign(&self, sk: Bytes) -> Request {
        Request::Sign {
            sk,
            message: self.message.clone(),
            framing: self.framing.clone(),
            rnd: self.rnd.clone(),
        }
    }

    /// The three calls, with the values of a file.
    pub fn steps(self, [pk, sk, sm]: [Bytes; 3]) -> Vec<Step> {
        let keys = [Wanted::output("pk", pk.clone()), Wanted::output("sk", sk.clone())];
        let sign = Step::new(self.sign(sk), [Wanted::output("sm", sm.clone())]);
        vec![
            Step::new(Request::Keygen { seed: self.seed }, keys),
            sign,
            Step::new(
                Request::Verify { pk, sm, framing: self.framing },
                [Wanted::output("m", self.message)],
            ),
        ]
    }

    /// pk, sk and sm according to `model`.
    pub fn answers(&self, model: &Model, scheme: Scheme) -> Result<[Bytes; 3], Problem> {
        let keys = Step::answered_by(model, scheme, Request::Keygen { seed: self.seed.clone() })?;
        let signed = Step::answered_by(model, scheme, self.sign(keys.expects("sk")))?;
        Ok([keys.expects("pk"), keys.expects("sk"), signed.expects("sm")])
    }
}

/// The first line of a response file. The FIPS code kept the old names, and the digests cover them.
pub(crate) fn header(scheme: Scheme) -> String {
    let name = Revision::Round3.scheme(scheme).unwrap_or(scheme).name();
    format!("# {}{}\n\n", name[..1].to_uppercase(), &name[1..])
}
