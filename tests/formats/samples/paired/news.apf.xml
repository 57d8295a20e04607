<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v4.0.1.dtd">
<source_file URI="news.sgm">
<document DOCID="NW.01">
  <entity ID="E1" TYPE="PER">
    <entity_mention ID="1-1" TYPE="NAM">
      <extent><charseq START="23" END="34">The poet Zoë</charseq></extent>
      <head><charseq START="32" END="34">Zoë</charseq></head>
    </entity_mention>
    <entity_mention ID="1-2" TYPE="NAM">
      <extent><charseq START="52" END="54">She</charseq></extent>
      <head><charseq START="52" END="54">She</charseq></head>
    </entity_mention>
  </entity>
  <entity ID="E2" TYPE="ORG" SUBTYPE="Commercial">
    <entity_mention ID="2-1" TYPE="NAM">
      <extent><charseq START="43" END="49">A&amp;B</charseq></extent>
      <head><charseq START="43" END="49">A&amp;B</charseq></head>
    </entity_mention>
  </entity>
  <relation ID="R1" TYPE="EMP-ORG" SUBTYPE="Employ-Staff">
    <relation_mention ID="R1-1">
      <rel_mention_arg ENTITYMENTIONID="2-1" ARGNUM="2"/>
      <rel_mention_arg ENTITYMENTIONID="1-1" ARGNUM="1"/>
    </relation_mention>
  </relation>
  <relation ID="R2" TYPE="METONYMY"/>
  <event ID="V1" TYPE="Personnel"/>
</document>
</source_file>
