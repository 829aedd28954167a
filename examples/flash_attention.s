// Flash attention on FP16, accumulating in FP32: out = softmax(q kt / sqrt(DEPTH)) v.
// Each PE takes every fourth block of 16 queries, and meets the keys 32 at a time.
//
//     ptosim exec examples/flash_attention.s --load q=q.bin --load kt=kt.bin --load v=v.bin \
//         --dump out=out.bin

    .equ QUERIES, 128                       // a multiple of 64
    .equ KEYS, 128                          // a multiple of 32
    .equ DEPTH, 128                         // the sizes of the tiles below follow from this
    .equ ROW, 2 * DEPTH                     // the bytes in a row of q, v or out
    .equ SCRATCH, 16 * 4 * DEPTH

    .section .rodata
lowest: .float -1e30
scale:  .float 0.08838834764831845          // 1 / sqrt(DEPTH)

    .bss
q:      .zero QUERIES * ROW
kt:     .zero DEPTH * 2 * KEYS              // the keys, transposed
v:      .zero KEYS * ROW
out:    .zero QUERIES * ROW
scratch:                                    // a tile changes its layout by passing through memory
        .zero 4 * SCRATCH

    .text
_start:
    C.BSTART.SYS
    ssrget 0x26, ->a0                       // this PE's number
    hl.liu 16 * ROW, ->t
    mul a0, t#1, ->s0                       // s0: where its block begins in q and in out
    addtpc %tpcrel_hi(scratch), ->t
    addi t#1, %tpcrel_lo(scratch), ->u
    hl.liu SCRATCH, ->t
    madd a0, t#1, u#1, ->s1                 // s1: its own part of the scratch
    lwu.pcr [lowest], ->s2
    lwu.pcr [scale], ->s3
    addi zero, ROW, ->s4                    // strides
    addi zero, 2 * KEYS, ->s5
    addi zero, 4 * DEPTH, ->s6

.Lqueries:
    C.BSTART.STD
    addtpc %tpcrel_hi(q), ->t
    addi t#1, %tpcrel_lo(q), ->t
    add t#1, s0, ->a0
    addtpc %tpcrel_hi(kt), ->t
    addi t#1, %tpcrel_lo(kt), ->a1
    addtpc %tpcrel_hi(v), ->t
    addi t#1, %tpcrel_lo(v), ->a2
    add a1, s5, ->a3                        // the end of kt's first row
    TLOAD <ValidRow=16, ValidCol=DEPTH, FP16, ND2M16>, [a0, s4], ->M<4KB>
    // Hand u holds what outlives a round: u#3 is the maxima, u#2 the sums and u#1 the result.
    TEXPANDS <Row=16, Col=1, FP32>, [s2], ->U<128B>
    TEXPANDS <Row=16, Col=1, FP32>, [zero], ->U<128B>
    TEXPANDS <Row=16, Col=DEPTH, FP32>, [zero], ->U<8KB>

.Lkeys:
    // The scores of these queries against 32 keys.
    TLOAD <ValidRow=DEPTH, ValidCol=32, FP16, ND2N8>, [a1, s5], ->T<8KB>
    TMATMUL <M=16, N=32, K=DEPTH, FP16>, M#1, T#1, ->T<2KB>
    TSTORE <ValidRow=16, ValidCol=32, FP32, M162ND>, T#1, [s1, s6]
    TLOAD <Row=16, Col=32, FP32>, [s1, s6], ->T<2KB>
    TMULS <Row=16, Col=32, FP32>, T#1, [s3], ->T<2KB>

    // New maxima, and in n#1 the factor by which all that came before fades.
    TROWMAX <Row=16, Col=32, FP32>, T#1, ->T<128B>
    TMAX <Row=16, Col=1, FP32>, U#3, T#1, ->U<128B>
    TSUB <Row=16, Col=1, FP32>, U#4, U#1, ->T<128B>
    TEXP <Row=16, Col=1, FP32>, T#1, ->N<128B>

    // The weights, and new sums.
    TROWEXPANDSUB <Row=16, Col=32, FP32>, T#3, U#1, ->T<2KB>
    TEXP <Row=16, Col=32, FP32>, T#1, ->T<2KB>
    TROWSUM <Row=16, Col=32, FP32>, T#1, ->T<128B>
    TMUL <Row=16, Col=1, FP32>, U#3, N#1, ->T<128B>
    TADD <Row=16, Col=1, FP32>, T#1, T#2, ->U<128B>

    // The weights times 32 values, added to the faded result.
    TCVT <Row=16, Col=32, FP32, FP16>, T#3, ->T<1KB>
    TSTORE <Row=16, Col=32, FP16>, T#1, [s1, s6]
    TLOAD <ValidRow=16, ValidCol=32, FP16, ND2M16>, [s1, s6], ->T<1KB>
    TLOAD <ValidRow=32, ValidCol=DEPTH, FP16, ND2N8>, [a2, s4], ->T<8KB>
    TMATMUL <M=16, N=DEPTH, K=32, FP16>, T#2, T#1, ->T<8KB>
    TSTORE <ValidRow=16, ValidCol=DEPTH, FP32, M162ND>, T#1, [s1, s6]
    TLOAD <Row=16, Col=DEPTH, FP32>, [s1, s6], ->T<8KB>
    TROWEXPANDMUL <Row=16, Col=DEPTH, FP32>, U#3, N#1, ->T<8KB>
    TADD <Row=16, Col=DEPTH, FP32>, T#1, T#2, ->U<8KB>

    C.BSTART.STD COND, .Lkeys
    addi a1, 2 * 32, ->a1
    hl.addi a2, 32 * ROW, ->a2
    setc.ne a1, a3

    C.BSTART.STD
    addtpc %tpcrel_hi(out), ->t
    addi t#1, %tpcrel_lo(out), ->t
    add t#1, s0, ->a0
    TRECIP <Row=16, Col=1, FP32>, U#2, ->T<128B>
    TROWEXPANDMUL <Row=16, Col=DEPTH, FP32>, U#1, T#1, ->T<8KB>
    TCVT <Row=16, Col=DEPTH, FP32, FP16>, T#1, ->T<4KB>
    TSTORE <Row=16, Col=DEPTH, FP16>, T#1, [a0, s4]

    C.BSTART.STD COND, .Lqueries
    hl.addi s0, 4 * 16 * ROW, ->s0
    setc.ltui s0, QUERIES * ROW

    C.BSTART.SYS
    c.movi 0, ->a0
    addi zero, 93, ->x1                     // exit(0)
    acrc 1
    C.BSTOP
