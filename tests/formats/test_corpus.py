import math

import pytest

from idiovox.errors import InputError
from idiovox.formats.corpora.pipes import read_pipe
from idiovox.formats.corpora.reading import read_corpus, write_manifest
from idiovox.recording import Passage, Selection


def labels(entries):
    return [(entry.id, entry.speaker, entry.session) for entry in entries]


def test_every_column(tmp_path, write):
    first, second = read_corpus(
        write(
            "m.csv",
            "id,path,speaker,session,sex,condition,device,select,transcript,age\n"
            '007,a.wav,s,1,Female,phone,nokia,"time=1-2,3-4",t/a.srt,40\n'
            "b,b.wav,,NA,,,,,Recognize\n",
        )
    )
    assert labels([first, second]) == [("007", "s", "1"), ("b", None, None)]
    assert (first.sex, first.condition, first.channel_label) == ("f", "phone", "nokia")
    assert first.extra == {"age": "40"}
    assert first.recording.path == tmp_path / "a.wav"
    assert first.recording.transcript == tmp_path / "t/a.srt"
    assert first.recording.selection == Selection(spans=((1, 2), (3, 4)))
    assert second.recording.transcript == "recognise"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffID;Path;Speaker\r\na;x\\a.wav;Zoë\r\n;;\r\n",
        'sep=,\n"id","path","speaker"\n"a","x/a.wav","Zoë"',
        "My corpus\t\t\n\nid\tpath\tspeaker\t\na\tx/a.wav\tZoë\t\n",
        'speaker , path, id\r\rZoë , "x/a.wav", a\r',
        "path,Speaker ID\nx/a.wav,Zoë\npath,Speaker ID\n",
    ],
)
def test_manifests_as_spreadsheets_save_them(tmp_path, write, text):
    (entry,) = read_corpus(write("m.csv", text))
    assert (entry.id, entry.recording.path, entry.speaker) == ("a", tmp_path / "x/a.wav", "Zoë")


def test_the_channel_column_selects_or_labels(write):
    sides = read_corpus(write("m.csv", "id,path,channel\na,a.sph,1.0\nb,a.sph,B\nc,c.wav,\n"))
    assert [entry.recording.selection.channel for entry in sides] == [1, 2, None]
    kinds = read_corpus(write("m.csv", "id,path,channel\na,a.wav,1\nb,b.wav,gsm\n"))
    assert [entry.channel_label for entry in kinds] == ["1", "gsm"]
    assert [entry.recording.selection for entry in kinds] == [Selection()] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,file\na,a.wav", "column named 'path'"),
        ("id,path\n", "no recordings"),
        ("id,path\na,a.wav\na,b.wav", "repeat: 'a'"),
        ("id,path\na,", "line 2: the path is empty"),
        ("id,path,path\na,b,c", "more than once"),
        ("id,path,select\na,a.wav,time=1-2,3-4", "line 2.*double quotes"),
        ('id,path\na,"a.wav\nb,b.wav', "line 2.*quotation"),
        ("title\nid,path,sex\na,a.wav,2", "line 3: sex must be"),
        ("id,path,channel,select\na,a.wav,1,channel=2", "different channels"),
    ],
)
def test_bad_manifests(write, text, cause):
    with pytest.raises(InputError, match=f"m.csv.*{cause}"):
        read_corpus(write("m.csv", text))


def test_written_manifests_read_back(tmp_path):
    names = ["-Xy", "=1+1", "'=x", "'tis", 'a,"b"', "Zoë"]
    write_manifest(tmp_path / "m.csv", [{"id": name, "path": tmp_path / name} for name in names])
    entries = read_corpus(tmp_path / "m.csv")
    assert [entry.id for entry in entries] == names
    assert [entry.recording.path for entry in entries] == [tmp_path / name for name in names]


def test_kaldi_directory(tmp_path, write):
    audio = write("audio/call.sph")
    write("data/dev/wav.scp", "r1 sph2pipe -f wav -p -c 2 audio/call.sph |\nr2 my b.wav\n")
    write("data/dev/segments", "u1 r1 0.5 2\nu2 r1 3 -1\nu3 r2 0 1\nu4 r2 1 2\n")
    write("data/dev/utt2spk", "u1 ann\nu2 ann\nu3 ann\nu4 bo\n")
    write("data/dev/spk2gender", "ann f\nbo m\n")
    write("data/dev/text", "u1 hello  there\nu2\n")
    entries = read_corpus(tmp_path / "data/dev")
    assert labels(entries) == [
        ("u1", "ann", "r1"),
        ("u2", "ann", "r1"),
        ("u3", "ann", "r2-ann"),
        ("u4", "bo", "r2-bo"),
    ]
    assert [entry.sex for entry in entries] == ["f", "f", "f", "m"]
    assert entries[0].recording.path.samefile(audio)
    assert entries[0].recording.transcript == (Passage("hello  there", (0.5, 2)),)
    assert entries[1].recording.selection == Selection(2, ((3, math.inf),))
    assert entries[2].recording.path.name == "my b.wav"
    write("data/dev/utt2spk", "u1 ann\n")
    with pytest.raises(InputError, match="'u2' has no speaker"):
        read_corpus(tmp_path / "data/dev")


def test_a_segment_may_name_its_channel_from_zero(tmp_path, write):
    write("wav.scp", "r x.wav\n")
    write("segments", "a r 0 1 0\nb r 0 1 1\n")
    assert [entry.recording.selection.channel for entry in read_corpus(tmp_path)] == [1, 2]


def test_one_speaker_however_the_accents_are_stored(write):
    entries = read_corpus(write("m.csv", "path,speaker\na.wav,Zo\xeb\nb.wav,Zoe\u0308\n"))
    assert [entry.speaker for entry in entries] == ["Zo\xeb"] * 2


def test_kaldi_sides_select_only_within_a_shared_file(tmp_path, write):
    write("wav.scp", "a x.wav\nb x.wav\nc y-B.wav\n")
    write("reco2file_and_channel", "a x A\nb x B\nc y B\n")
    assert [entry.recording.selection.channel for entry in read_corpus(tmp_path)] == [1, 2, None]


@pytest.mark.parametrize(
    ("command", "channel"),
    [
        ("/opt/sph2pipe -f wav -p -c 1 'my a.x' |", 1),
        ("flac -c -d -s 'my a.x' |", None),
        ("flac -scdf 'my a.x' |", None),
        ("sox 'my a.x' -r16000 -c1 -t wav - |", None),
        ("sox -V2 'my a.x' --rate=16k -qb16 -esigned-integer -twav - remix 2 |", 2),
        ("sox 'my a.x' -t wav - rate -v 16k gain -n -3 dither -s |", None),
        ("sph2pipe -fwav -pc2 'my a.x' |", 2),
        ("sox -t flac 'my a.x' -r 16000 -c 1 -t wav - remix 2 |", 2),
        ("ffmpeg -v 8 -i 'my a.x' -f wav -acodec pcm_s16le -|", None),
        ("ffmpeg -i 'my a.x' -map_channel 0.0.1 -f wav pipe:1 2>/dev/null |", 2),
        ("sph2pipe -f wav -c 2 'my a.x' | sox -t wav - -t wav - rate 16k |", 2),
        ("cat 'my a.x' | /usr/bin/sox -t wav - -r 16000 -c 1 -b 16 -t wav - downsample |", None),
        ("sox --vol 1.3 -t wav 'my a.x' -t wav - |", None),
        ("sox -c 1 -t wavpcm -e signed-integer my\\ a.x -t wavpcm - |", None),
    ],
)
def test_usual_pipes(command, channel):
    assert read_pipe(command, "wav.scp") == ("my a.x", channel)


@pytest.mark.parametrize(
    "command",
    [
        "touch ran |",
        "cat a.wav; touch ran |",
        "sox a.wav -t wav - speed 0.9 |",
        "sox a.wav b.wav -t wav - |",
        "sph2pipe -t 1:2 a.sph |",
        "sph2pipe -pt1:2 a.sph |",
        "sox -qm a.wav b.wav -twav - |",
        "sox a.wav -twav - rate 16k trim 5 |",
        "sox a.wav -twav - remix 2 1 |",
        "ffmpeg -ss 5 -i a.m4a -f wav - |",
        "cat a.wav | wav-reverberate - - |",
    ],
)
def test_other_pipes_are_refused_and_not_run(tmp_path, write, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    write("wav.scp", f"a {command}\n")
    with pytest.raises(InputError, match="never run"):
        read_corpus(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_folders(tmp_path, write):
    for name in ("ann/day1/a.WAV", "ann/day1/a.txt", "bo/b.mp3", "bo/._b.mp3", "README.txt"):
        write(name)
    assert labels(read_corpus(tmp_path)) == [("a", "ann", "day1"), ("b", "bo", "b")]
    assert labels(read_corpus(tmp_path / "bo")) == [("b", None, None)]
    write("bo/a.wav")
    assert [entry.id for entry in read_corpus(tmp_path)] == [
        "ann/day1/a.WAV",
        "bo/a.wav",
        "bo/b.mp3",
    ]
    write("stray.wav")
    with pytest.raises(InputError, match=r"stray\.wav lies beside"):
        read_corpus(tmp_path)


def test_folder_of_transcripts(tmp_path, write):
    for name in ("ann/a.ctm", "ann/a.txt", "bo/b.txt", "LICENCE.txt"):
        write(name)
    assert [entry.recording.path.name for entry in read_corpus(tmp_path)] == ["a.ctm", "b.txt"]


@pytest.mark.parametrize("given", ["LibriSpeech", "LibriSpeech/test-clean"])
def test_librispeech_as_it_unpacks(tmp_path, given):
    (chapter := tmp_path / "LibriSpeech/test-clean/61/70968").mkdir(parents=True)
    (tmp_path / "LibriSpeech/README.TXT").write_text("about")
    (chapter / "61-70968.trans.txt").write_text("61-70968-0000 HE BEGAN\n61-70968-0001 GIVE NOT\n")
    (chapter / "61-70968-0001.txt").write_text("corrected")
    for number in range(3):
        (chapter / f"61-70968-000{number}.flac").touch()
    entries = read_corpus(tmp_path / given)
    assert {(each.speaker, each.session) for each in entries} == {("61", "70968")}
    texts = [each.recording.transcript for each in entries]
    assert texts == [(Passage("HE BEGAN"),), "auto", "auto"]
