// Shorthands for the syntax in instructions.inc.
// clang-format off

#define ON(bit, text) "{" #bit ":;" text "}"
#define NEG(bit) ON(bit, "-")
#define INV(bit) ON(bit, "~")
#define ABS(bit, operand) "{" #bit ":" operand ";|" operand "|}"
#define SIGNED(neg, abs, operand) NEG(neg) ABS(abs, operand)
#define TO(cc) " %r0" ON(cc, ".CC") ", "
#define ROUND(at) "{" #at "+2:;.RM;.RP;.RZ}"
#define FMZ(at) "{" #at "+2:;.FTZ;.FMZ}"
#define U32 "{48:.U32;}"
#define BOP(at) "{" #at "+2:.AND;.OR;.XOR}"
#define ICOND "{49+3:.F;.LT;.EQ;.LE;.GT;.NE;.GE;.T}"
#define ORDERS ".F;.LT;.EQ;.LE;.GT;.NE;.GE;.NUM;.NAN;.LTU;.EQU;.LEU;.GTU;.NEU;.GEU;.T"
#define FCOND(at) "{" #at "+4:" ORDERS "}"
#define CCOND(at) "{" #at "+5:" ORDERS ";.OFF;.LO;.SFF;.LS;.HI;.SFT;.HS;.OFT;.CSM_TA;.CSM_TR;.CSM_MX;.FCSM_TA;.FCSM_TR;.FCSM_MX;.RLE;.RGT}"
#define WHEN(at, after) "{" #at "+5=15: CC" CCOND(at) after ";}"
#define PRED_FIRST(at) "{" #at "+3=7: %p" #at ",;}"
#define ITYPE(size, sign) "{" #size "+2&" #sign ":.U8;.U16;.U32;.U64;.S8;.S16;.S32;.S64}"
#define FTYPE(at) "{" #at "+2:?;.F16;.F32;.F64}"
#define BYTE(at) "{" #at "+2:;.B1;.B2;.B3}"
#define PART "{10+2:" BYTE(41) ";{41+2:;?;.H1};{41+2:};{41+2:}}"
#define HALF "{10+2=1:;" ON(41, ".H1") "}"
#define SIZES ".U8;.S8;.U16;.S16;;.64;.128"
#define ATOMIC ".ADD;.MIN;.MAX;.INC;.DEC;.AND;.OR;.XOR"
#define ATYPE(at) "{" #at "+3:;.S32;.U64;.F32.FTZ.RN;.F16x2.FTZ.RN;.S64}"
#define HOUT "{49+2:;.F32;.MRG_H0;.MRG_H1}"
#define HIN(at) "{" #at "+2:;.F32;.H0_H0;.H1_H1}"
#define HA SIGNED(43, 44, "%r8") HIN(47)
#define HB SIGNED(31, 30, "%r20") HIN(28)
#define HIMM NEG(56) "%h30+9, " NEG(29) "%h20+9"
#define VTYPE(at, sign) "{" #at "+3&" #sign ":.U8;.U8;.U8;.U8;.U16;.U16;.U32;?;.S8;.S8;.S8;.S8;.S16;.S16;.S32}"
#define VTYPES VTYPE(36, 48) "{50:{49:.U16;.S16};" VTYPE(28, 49) "}"
#define VPART(at) "{" #at "+3:;.B1;.B2;.B3;;.H1;}"
#define VA "%r8" VPART(36)
#define VB "{50:{49:%u20+16;%s20+16};%r20" VPART(28) "}"
#define VOP "{51+3:.MRG_16H;.MRG_16L;.MRG_8B0;.MRG_8B2;.ACC;.MIN;.MAX;}"
#define VSHIFT "{54:.UD;}" VTYPE(36, 48) "{50:.U16;{28+3:.U8;.U8;.U8;.U8;.U16;.U16;.U32}}" ON(49, ".W") ON(55, ".SAT") VOP TO(47) VA ", {50:%u20+16;%r20" VPART(28) "}, %r39"
#define DIM "{28+3:1D;ARRAY_1D;2D;ARRAY_2D;3D;ARRAY_3D;CUBE;ARRAY_CUBE}"
#define TEXTURE(handle) PRED_FIRST(51) " %r0, %r8{20+8=255:, %r20;}, " handle ", " DIM ", %u31+4"
#define LOD(at) "{" #at "+3:;.LZ;.LB;.LL;?;?;.LBA;.LLA}"
#define NODEP ON(49, ".NODEP")
#define CHANNEL(at) "{" #at "+2:.R;.G;.B;.A}"
#define SHORT " %r28, %r0, %r8, %r20, %u36+13"
#define CHANNELS "{28+8=255:{50+3:RGB;RGA;RBA;GBA;RGBA};{50+3:R;G;B;A;RG;RA;GA;BA}}"
#define SDIM "{33+3:.1D;.1D_BUFFER;.1D_ARRAY;.2D;.2D_ARRAY;.3D}"
#define SDATA "{52:.P" SDIM "{20+4:?;.R;.G;.RG;.B;.RB;.GB;.RGB;.A;.RA;.GA;.RGA;.BA;.RBA;.GBA;};.D" ON(23, ".BA") SDIM "{20+3:" SIZES "}}"
#define SCLAMP "{49+2:.IGN;;.TRAP}"
#define SHANDLE "{51:%r39;%u36+13}"
#define STYPE(at) "{" #at "+3:;.S32;.U64;.F32.FTZ.RN;.F16x2.FTZ.RN;.S64;.SD32;.SD64}"
#define TARGET "{5:%t;c[%u36+5][%s20+16]}"
#define ABSOLUTE "{5:%u20+32;c[%u36+5][%s20+16]}"
#define QUERY "{22+6:?;TEX_HEADER_DIMENSION;TEX_HEADER_TEXTURE_TYPE;?;?;TEX_HEADER_SAMPLER_POS;?;?;?;?;?;?;?;?;?;?;TEX_SAMPLER_FILTER;?;TEX_SAMPLER_LOD;?;TEX_SAMPLER_WRAP;?;TEX_SAMPLER_BORDER_COLOR}"
