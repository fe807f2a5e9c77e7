/// The parameter sets of ML-DSA (FIPS 204, section 4) and of Dilithium 3.1, and the types that the units share.
///
/// A *word* has 64 bits, as a lane of Keccak does, and a *beat* is as wide as the bus. A *group* is the Lanes
/// coefficients that move in one cycle, and a *quad* is four groups.
package pqcha_mldsa_pkg;
  typedef logic [63:0] word_t;

  typedef enum logic [1:0] {
    Keygen,
    Sign,
    Verify
  } op_e;

  /// Signing gives up after so many attempts. FIPS 204 asks for at least 821.
  localparam int MostAttempts = 1000;

  /// The bits of the length of a message or a prefix.
  localparam int LengthBits = 31;

  localparam int SeedWords = 4;      // xi, rho, K and rnd.
  localparam int LongSeedWords = 8;  // rho', rho'' and mu.

  /// The bits of a packed coefficient of t1 and of t0, and the most that one of z has.
  localparam int T1Bits = 10;
  localparam int T0Bits = 13;
  localparam int MaskBits = 20;

  /// The two values of gamma2. The narrow one is that of ML-DSA-44, whose gamma1 is 2^17 in place of 2^19.
  localparam int NarrowGamma2 = 95232;
  localparam int WideGamma2 = 261888;

  /// A parameter set, with the sizes that follow from it.
  typedef struct packed {
    logic [3:0]  k;
    logic [2:0]  l;
    logic        eta_is_4;
    logic        is_narrow;
    logic [5:0]  tau;
    logic [7:0]  beta;
    logic [6:0]  omega;
    logic [19:0] z_field_limit;     // 2 gamma1 - beta.
    logic [3:0]  tr_words;
    logic [3:0]  challenge_words;   // Those of c~.
    logic [8:0]  commitment_words;  // Those of w1, or in a key generation those of t1.
    logic [12:0] t1_bytes;
    logic [12:0] t0_bytes;
    logic [12:0] z_bytes;
    logic [12:0] secrets_bytes;     // Those of s1 and s2.
    logic [6:0]  hints_bytes;
    logic [12:0] s1_offset;         // Within the secret key.
    logic [12:0] t0_offset;
    logic [12:0] secret_key_bytes;
    logic [12:0] hints_offset;      // Within the signature.
    logic [12:0] signature_bytes;
  } set_t;

  /// Computes the parameter set whose matrix has `k` rows.
  function automatic set_t computed_set(int k, bit round3, bit is_keygen);
    int l = k == 4 ? 4 : k - 1;
    int eta = k == 6 ? 4 : 2;
    int tau = k == 4 ? 39 : k == 6 ? 49 : 60;
    int omega = k == 4 ? 80 : k == 6 ? 55 : 75;
    int tr_words = round3 ? 4 : 8;
    int challenge_words = round3 ? 4 : k;
    int z_bits = k == 4 ? 18 : MaskBits;
    int z_bytes = l * 32 * z_bits;
    int s1_offset = 8 * (2 * SeedWords + tr_words);
    int t0_offset = s1_offset + (k + l) * 32 * (eta == 4 ? 4 : 3);
    int hints_offset = 8 * challenge_words + z_bytes;
    return '{
        k: 4'(k),
        l: 3'(l),
        eta_is_4: eta == 4,
        is_narrow: k == 4,
        tau: 6'(tau),
        beta: 8'(tau * eta),
        omega: 7'(omega),
        z_field_limit: 20'(2 ** z_bits - tau * eta),
        tr_words: 4'(tr_words),
        challenge_words: 4'(challenge_words),
        commitment_words: 9'(k * 4 * (is_keygen ? T1Bits : k == 4 ? 6 : 4)),
        t1_bytes: 13'(k * 32 * T1Bits),
        t0_bytes: 13'(k * 32 * T0Bits),
        z_bytes: 13'(z_bytes),
        secrets_bytes: 13'(t0_offset - s1_offset),
        hints_bytes: 7'(omega + k),
        s1_offset: 13'(s1_offset),
        t0_offset: 13'(t0_offset),
        secret_key_bytes: 13'(t0_offset + k * 32 * T0Bits),
        hints_offset: 13'(hints_offset),
        signature_bytes: 13'(hints_offset + omega + k)
    };
  endfunction

  /// Looks a parameter set up.
  function automatic set_t parameter_set(logic [3:0] k, logic round3, logic is_keygen);
    set_t set = '0;
    for (int rows = 4; rows <= 8; rows += 2) begin
      for (int n = 0; n < 4; n++) begin
        if (k == 4'(rows) && {round3, is_keygen} == 2'(n)) set |= computed_set(rows, n[1], n[0]);
      end
    end
    return set;
  endfunction

  /// A packed coefficient of z is gamma1 - z. Tells whether such a field stands for a z of gamma1 - beta or more,
  /// on either side. A negative field counts as a great one.
  function automatic logic exceeds_z_bound(logic [20:0] field, logic [7:0] beta, logic [19:0] z_field_limit);
    return field <= 21'(beta) || field >= 21'(z_field_limit);
  endfunction

  /// What the units know of a job. It is steady while they run.
  typedef struct packed {
    op_e                   op;
    logic                  round3;
    logic                  has_external_mu;
    logic                  is_too_short;     // The signed message is shorter than a signature.
    set_t                  set;
    logic [LengthBits-1:0] message_bytes;
    logic [LengthBits-1:0] prefix_bytes;
    logic [15:0]           operations;       // Those under one key.
  } job_t;

  /// The buffers of an operation, in the order of their registers.
  localparam int Buffers = 5;
  typedef enum logic [2:0] {
    OutputBuffer,  // pk, sm or m.
    KeyBuffer,     // sk or pk. A key generation writes sk there.
    DataBuffer,    // m or sm.
    CoinsBuffer,   // xi or rnd.
    PrefixBuffer
  } buffer_e;

  /// Up to eight operations are open at a time, and up to four attempts. Each stage counts those that it has
  /// finished, modulo 16. The lowest three bits of such a count are the *slot* in which one is kept.
  ///
  /// A key generation and a verification are one attempt each.
  localparam int Slots = 8;
  typedef logic [3:0] count_t;
  typedef logic [2:0] slot_t;

  /// Memory is read in chunks, of which only so many are under way. A queue that has room for ReadAheadBytes can take
  /// them all.
  localparam int ReadChunkBytes = 256;
  localparam int MostChunks = 7;
  localparam int ReadAheadBytes = (MostChunks + 1) * ReadChunkBytes;

  /// The units that take what is read from memory.
  typedef struct packed {
    logic hasher;
    logic vector;  // The decoder's queue for z.
    logic key;     // Its queue for s1, s2, t0 and t1.
    logic hints;
    logic copy;    // The storer, for the message.
  } sinks_t;

  /// A piece of memory that is to be read.
  typedef struct packed {
    logic [63:0] address;     // That of a beat.
    logic [31:0] bytes;       // From there on.
    logic [3:0]  skipped;     // So many of the first bytes do not count.
    sinks_t      sinks;
    logic        has_marker;  // A marker follows it.
  } piece_t;

  /// A word of which the bytes from `first` up to `limit` count. A marker has none, and ends a message.
  typedef struct packed {
    logic       is_marker;
    logic [3:0] limit;
    logic [2:0] first;
    word_t      word;
  } bytes_t;

  /// A polynomial on its way through the decoder.
  typedef enum logic [2:0] {
    Challenge,
    Mask,       // y, or in a verification z.
    NewS1,      // These two come from the sampler.
    NewS2,
    KeyS1,      // These four come from a key.
    KeyS2,
    KeyT0,
    KeyT1
  } packed_e;

  typedef struct packed {
    packed_e    kind;
    logic [4:0] bits;     // Those of one coefficient.
    slot_t      slot;
    logic [2:0] index;
    logic       is_last;  // It completes its vector.
  } packed_t;

  /// The s2 of a key generation is added after the inverse NTT, and the s1 of a key goes along with its s2.
  function automatic logic needs_ntt(packed_e kind);
    return kind != NewS2 && kind != KeyS1;
  endfunction

  /// The place of a polynomial in the NTT domain that is multiplied by A or by c.
  typedef struct packed {
    logic       is_key;
    logic       half;    // The attempts take turns at the two vectors. Of the key, the second half is t0.
    logic [2:0] index;
  } factor_t;

  /// A sum of products that passes through the inverse NTT.
  typedef enum logic [1:0] {
    RowProduct,       // A row of A y, A s1 or A z - c t1 2^d.
    ResponseProduct,  // c (s1 + 512 s2).
    HintProduct       // c t0.
  } product_e;

  typedef struct packed {
    product_e   kind;
    slot_t      slot;
    logic [2:0] index;
  } product_t;

  /// A sum of products whose second factors were split above SplitBits. It is `low` + 2^SplitBits `high`.
  localparam int SplitBits = 12;
  localparam int HalfSumBits = 39;
  typedef struct packed {
    logic signed [HalfSumBits-1:0] high;
    logic signed [HalfSumBits-1:0] low;
  } split_sum_t;

  /// The place of a coefficient in a vector of an attempt. That of a group is the place of its first.
  typedef struct packed {
    slot_t      slot;
    logic [2:0] index;
    logic [7:0] position;
  } place_t;

  /// The low bits of a coefficient of w, and all that MakeHint needs of its high bits.
  typedef struct packed {
    logic               has_high_bits;
    logic signed [18:0] low;
  } remainder_t;

  /// What the scheduler asks of the storer.
  typedef enum logic [2:0] {
    WriteKeys,
    WriteSignature,
    WriteMessage,
    DropChallenge,   // The attempt was rejected, so its c~ is not needed.
    WriteStatus
  } order_e;
endpackage
