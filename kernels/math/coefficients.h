// Minimax polynomials, lowest power first, and constants split into sums. Each comment gives
// the relative error. coefficients.sollya has the derivation.
#pragma once

#if REAL_BITS == 32

// ln 2, within 2^-43
static constant real ln2_parts[] = {0x1.62e4p-1, 0x1.7f7d1cp-20};

// log10 2, within 2^-39
static constant real log10_2_parts[] = {0x1.344p-2, 0x1.3509f6p-18};

// pi, within 2^-76
static constant real pi_parts[] = {0x1.921fb6p1, -0x1.777a5cp-24, -0x1.ee59dap-49};

// pi, within 2^-76
static constant real pi_short_parts[] = {0x1.922p1, -0x1.2afp-17, 0x1.0b48p-33, -0x1.ee59dap-49};

// e^x = 1 + x P(x), within 2^-23
static constant real exp_terms[] = {0x1.fffff6p-1, 0x1.fffdc2p-2, 0x1.555a7ap-3, 0x1.573ba8p-5,
                                    0x1.0fa46cp-7};

// 2^x = 1 + x P(x), within 2^-23
static constant real exp2_terms[] = {0x1.62e42ap-1, 0x1.ebf9bap-3, 0x1.c6b69ap-5, 0x1.3ceaf8p-7,
                                     0x1.5bfd58p-10};

// 10^x = 1 + x P(x), within 2^-23
static constant real exp10_terms[] = {0x1.26bb16p1, 0x1.5350d2p1, 0x1.047448p1, 0x1.2d81a4p0,
                                      0x1.12b5c6p-1};

// e^x - 1 = x + x^2 P(x), within 2^-26
static constant real expm1_terms[] = {0x1.fffffep-2, 0x1.5554bp-3, 0x1.555718p-5, 0x1.1227c2p-7,
                                      0x1.6b71a8p-10};

// 2 atanh x = 2x + x^3 P(x^2), within 2^-28
static constant real log_terms[] = {0x1.5555b4p-1, 0x1.992accp-2, 0x1.36e836p-2};

// 2 atanh x = 2x + x^3 P(x^2), within 2^-35
static constant real log_extended_terms[] = {0x1.555554p-1, 0x1.999bfep-2, 0x1.23e474p-2,
                                             0x1.ee096ep-3};

// cbrt x = P(x), within 2^-10
static constant real cbrt_terms[] = {0x1.211e12p-1, 0x1.108fa6p-1, -0x1.8f11bep-4};

// sin x = x + x^3 P(x^2) up to pi/2, within 2^-27
static constant real sin_wide_terms[] = {-0x1.55554cp-3, 0x1.110ed4p-7, -0x1.9f6f2p-13,
                                         0x1.5d9ba2p-19};

// sin x = x + x^3 P(x^2) up to pi/4, within 2^-27
static constant real sin_terms[] = {-0x1.555544p-3, 0x1.1106c4p-7, -0x1.991ad2p-13};

// cos x = 1 + x^2 P(x^2) up to pi/4, within 2^-32
static constant real cos_terms[] = {-0x1p-1, 0x1.555548p-5, -0x1.6c0b14p-10, 0x1.99a024p-16};

// asin x = x + x^3 P(x^2), within 2^-27
static constant real asin_terms[] = {0x1.5555c8p-3, 0x1.330206p-4, 0x1.747b72p-5, 0x1.8c415ap-6,
                                     0x1.5959aap-5};

// atan x = x + x^3 P(x^2), within 2^-25
static constant real atan_terms[] = {-0x1.5554dcp-2, 0x1.9978eep-3, -0x1.230abp-3,  0x1.b4dfdcp-4,
                                     -0x1.3553f4p-4, 0x1.61f756p-5, -0x1.0c23fep-6, 0x1.7ec1c4p-9};

// erfc x = e^(x P(x)), within 2^-22
static constant real erf_terms[] = {-0x1.20dd78p0,   -0x1.45f0f6p-1, -0x1.a5aacp-4, 0x1.449ee2p-6,
                                    -0x1.0fdbe4p-10, -0x1.26905p-11, 0x1.c72ff4p-14};

// (x + 3) e^(x^2) erfc x = P((x - 3) / (x + 3)), within 2^-22
static constant real erfc_terms[] = {0x1.12f22p0,     -0x1.c44c5cp-1, 0x1.2e318ap-1,
                                     -0x1.3de696p-2,  0x1.e9ef92p-4,  -0x1.b9102ap-6,
                                     -0x1.a4821ap-10, 0x1.953afep-9,  0x1.71e4dp-14};

#else

// ln 2, within 2^-101
static constant real ln2_parts[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};

// log10 2, within 2^-99
static constant real log10_2_parts[] = {0x1.34413509f78p-2, 0x1.fef311f12b358p-46};

// pi, within 2^-164
static constant real pi_parts[] = {0x1.921fb54442d18p1, 0x1.1a62633145c07p-53,
                                   -0x1.f1976b7ed8fbcp-109};

// pi, within 2^-160
static constant real pi_short_parts[] = {0x1.921fb544p1, 0x1.0b4611a6p-33, 0x1.3198a2ep-68,
                                         0x1.b839a252049c1p-103};

// e^x = 1 + x P(x), within 2^-57
static constant real exp_terms[] = {0x1p0,
                                    0x1.000000000000cp-1,
                                    0x1.5555555555519p-3,
                                    0x1.555555554fe2ep-5,
                                    0x1.111111112018ep-7,
                                    0x1.6c16c185fd647p-10,
                                    0x1.a01a015330ap-13,
                                    0x1.a01995d08b66dp-16,
                                    0x1.71decae529e33p-19,
                                    0x1.28b0e8edf24e9p-22,
                                    0x1.ae0dba07a5cb7p-26};

// 2^x = 1 + x P(x), within 2^-57
static constant real exp2_terms[] = {
    0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a6p-3,  0x1.c6b08d704a12cp-5,  0x1.3b2ab6fb9fda6p-7,
    0x1.5d87fe789e96fp-10, 0x1.4309130f6cbdbp-13, 0x1.ffcbfc6685f06p-17, 0x1.62bfc6596be12p-20,
    0x1.b52522bc15f8fp-24, 0x1.e61d43321746dp-28, 0x1.e973179a994acp-32};

// 10^x = 1 + x P(x), within 2^-57
static constant real exp10_terms[] = {
    0x1.26bb1bbb55516p1,  0x1.53524c73cea76p1,   0x1.0470591de2b43p1,  0x1.2bd7609fd5312p0,
    0x1.1429ffd2216d5p-1, 0x1.a7ed70a108e89p-3,  0x1.16e4dee47c5f1p-4, 0x1.41165fa616174p-6,
    0x1.4899f5cfd3431p-8, 0x1.2f7315761db33p-10, 0x1.f73b5e8c11f76p-13};

// e^x - 1 = x + x^2 P(x), within 2^-55
static constant real expm1_terms[] = {
    0x1.0000000000005p-1,  0x1.555555555553ap-3,  0x1.55555555520dbp-5,  0x1.1111111118c59p-7,
    0x1.6c16c17f4234cp-10, 0x1.a01a017690958p-13, 0x1.a019a65ab5ec2p-16, 0x1.71de83f267727p-19,
    0x1.28a2df9048fdfp-22, 0x1.ae7346b30945p-26};

// 2 atanh x = 2x + x^3 P(x^2), within 2^-55
static constant real log_terms[] = {
    0x1.5555555555773p-1, 0x1.99999998f1715p-2, 0x1.249249b1b1f94p-2, 0x1.c71c01a6b3728p-3,
    0x1.7474d8d51b907p-3, 0x1.385390f3ebf06p-3, 0x1.3ab8d25b1e422p-3};

// 2 atanh x = 2x + x^3 P(x^2), within 2^-66
static constant real log_extended_terms[] = {
    0x1.5555555555555p-1, 0x1.9999999999b05p-2, 0x1.249249248182cp-2,
    0x1.c71c71d1de507p-3, 0x1.745d16288ff88p-3, 0x1.3b13787c620b6p-3,
    0x1.112588c35c4f7p-3, 0x1.dcdd6259cc0e1p-4, 0x1.f80122ed5d881p-4};

// cbrt x = P(x), within 2^-19
static constant real cbrt_terms[] = {0x1.b85ee2d922003p-2,  0x1.03ee8a15b9bb2p0,
                                     -0x1.840c5ccf8d08p-1,  0x1.bf2fdb048c5dep-2,
                                     -0x1.28508f915824cp-3, 0x1.4f821e8bb8f5fp-6};

// sin x = x + x^3 P(x^2) up to pi/2, within 2^-61
static constant real sin_wide_terms[] = {
    -0x1.5555555555555p-3,  0x1.11111111110c9p-7,  -0x1.a01a01a014eb4p-13, 0x1.71de3a52aa383p-19,
    -0x1.ae6454d94abaap-26, 0x1.6123ce49d01d2p-33, -0x1.ae43da369a289p-41, 0x1.883bd00e22363p-49};

// sin x = x + x^3 P(x^2) up to pi/4, within 2^-57
static constant real sin_terms[] = {-0x1.5555555555548p-3,  0x1.111111110f751p-7,
                                    -0x1.a01a019befb93p-13, 0x1.71de355c5f14p-19,
                                    -0x1.ae5e52092adc7p-26, 0x1.5d8d6e1091e0bp-33};

// cos x = 1 + x^2 P(x^2) up to pi/4, within 2^-63
static constant real cos_terms[] = {-0x1p-1,
                                    0x1.555555555554ap-5,
                                    -0x1.6c16c16c14e3fp-10,
                                    0x1.a01a019c66cap-16,
                                    -0x1.27e4f7d74569ep-22,
                                    0x1.1ee9cb6455388p-29,
                                    -0x1.8f9e9abbe1358p-37};

// asin x = x + x^3 P(x^2), within 2^-55
static constant real asin_terms[] = {
    0x1.555555555539p-3,  0x1.333333336e80fp-4, 0x1.6db6db427a4f8p-5,  0x1.f1c72c38fb342p-6,
    0x1.6e89f440197a8p-6, 0x1.1c6be1a68770cp-6, 0x1.c6fdc1aaa597cp-7,  0x1.8ec2fca60060dp-7,
    0x1.abcf5cd7f156ep-8, 0x1.3ff4a9908c2fbp-6, -0x1.09d3283359a11p-6, 0x1.056d6c811e11dp-5};

// atan x = x + x^3 P(x^2), within 2^-54
static constant real atan_terms[] = {
    -0x1.555555555544cp-2,  0x1.999999998411p-3,   -0x1.2492491fa2135p-3, 0x1.c71c709e19f6ap-4,
    -0x1.745d02310537cp-4,  0x1.3b12b2e8e2d48p-4,  -0x1.11089d02de0dfp-4, 0x1.e1781735b887ep-5,
    -0x1.ad32ba4e0c7bbp-5,  0x1.7ee3f62d7830bp-5,  -0x1.4f4521ca52068p-5, 0x1.1715db019349p-5,
    -0x1.a726a91b49509p-6,  0x1.162c3d97e979ep-6,  -0x1.2cf76bf20e848p-7, 0x1.f96cc734222ebp-9,
    -0x1.312a3f0dfb77ep-10, 0x1.d3bb11406b765p-13, -0x1.53e5c94348b72p-16};

// erfc x = e^(x P(x)), within 2^-52
static constant real erf_terms[] = {
    -0x1.20dd750429b6cp0,   -0x1.45f306dc9cb04p-1,  -0x1.a4f4e2a16a119p-4,  0x1.39668579a22b7p-6,
    0x1.b6b72c18a1188p-13,  -0x1.bca7104c46f1dp-10, 0x1.356b029c70961p-11,  -0x1.b4a0b595cf1cap-16,
    -0x1.0cf348b779f32p-14, 0x1.e6f0bacbd5c23p-16,  -0x1.404107f89f965p-19, -0x1.0c5a28e9287ap-18,
    0x1.7662ff55f5d8dp-19,  -0x1.240ebba7361d5p-20, 0x1.3c09a508601f3p-22,  -0x1.e876702b3f611p-25,
    0x1.00f029dc0219bp-27,  -0x1.2bc90521bae36p-31, -0x1.82b4655bfc5e4p-38, 0x1.8dfbb512c528p-38,
    -0x1.2995992aeba2dp-41, 0x1.3ff537952f11cp-46};

// (x + 3) e^(x^2) erfc x = P((x - 3) / (x + 3)), within 2^-52
static constant real erfc_terms[] = {
    0x1.12f21ddd9f5e2p0,    -0x1.c44c471baa368p-1,  0x1.2e326945de289p-1,   -0x1.3deb21415e7d9p-2,
    0x1.e995f11b1c41cp-4,   -0x1.b78993d564142p-6,  -0x1.3dd3e72c09492p-10, 0x1.8dae3996650fbp-9,
    -0x1.1f78df0c58d16p-11, -0x1.2238db143dd67p-12, 0x1.c324d105a4decp-14,  0x1.fdf54b4c5b33bp-16,
    -0x1.2515799ad5e1ap-16, -0x1.3e41ee74eab98p-18, 0x1.72cc78baa75c7p-19,  0x1.0899ef44f78d4p-20,
    -0x1.b31d597894fep-22,  -0x1.d28ff36de26cfp-23, 0x1.86351891b72ep-25,   0x1.4a271b4314f7fp-25,
    -0x1.2f84efbd99178p-29, -0x1.dc765d10714fcp-29};

#endif
